"""Telling text from options, where click would take any leading dash for an option."""

import re
from collections.abc import Sequence

import click

# No option has a blank in its name: "- first, ..." and "--force is not enough" are text.
_DASHED_TEXT = re.compile(r"-[^=\s]*\s")


def with_text_last(command: click.Command, typed: Sequence[str]) -> list[str]:
    """The same arguments, with a `--` before the positional ones if any starts with a dash."""
    if isinstance(command, click.Group) or not any(map(_DASHED_TEXT.match, typed)):
        return list(typed)
    options = (it for it in command.params if isinstance(it, click.Option))
    take_a_value = {name for option in options if not option.is_flag for name in option.opts}
    flags: list[str] = []
    texts: list[str] = []
    rest = iter(typed)
    for argument in rest:
        if argument == "--":
            texts += rest
        elif argument in take_a_value:
            value = next(rest, None)
            if value is None:
                return list(typed)
            flags += [argument, value]
        elif argument.startswith("-") and not _DASHED_TEXT.match(argument):
            flags.append(argument)
        else:
            texts.append(argument)
    return [*flags, "--", *texts]
