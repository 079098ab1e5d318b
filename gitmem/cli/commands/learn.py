import sys
from typing import Any

import click

from gitmem.cli import fields, options, views
from gitmem.errors import NotFound, UsageError
from gitmem.model.learning import MAX_FILE_BYTES

_EXAMPLE = 'for example, gitmem learn "Open SQLite in WAL mode" "Without it, reports block writes."'


@click.command("learn")
@click.argument("summary", required=False)
@click.argument("detail", required=False)
@click.option("--from", "file", metavar="FILE", help="Read JSON or Markdown from FILE, or from -.")
@click.option("--scope", help="auto, project, user, or a source's name. Default: auto.")
@click.option("--role", help="The folder, such as backend. Default: detected from the text.")
@options.here
@options.again
@options.as_json
@fields.flags
def command(file: str | None, as_json: bool, **typed: Any) -> None:
    """Propose one learning.

    SUMMARY is one line that makes sense alone. DETAIL says why it is so, and what to do about it.
    """
    values = fields.given(typed)
    if file is not None:
        name = "standard input" if file == "-" else file
        outcome = options.memory().learn_from(_read(file), name, **values)
    elif "detail" in values:
        outcome = options.memory().learn(**values)
    else:
        raise UsageError("give a summary and a detail, or --from FILE", _EXAMPLE)
    options.answer(outcome, as_json, views.outcome)


def _read(file: str) -> bytes:
    # Enough for the library to see that it is too large, even as UTF-16 or with JSON's escapes.
    most = 8 * MAX_FILE_BYTES
    try:
        if file == "-":
            return sys.stdin.buffer.read(most)
        with (options.folder() / file).open("rb") as opened:
            return opened.read(most)
    except OSError as error:
        cause = f"the file of --from cannot be read: {error.strerror}"
        raise NotFound(cause, "give a path, or - for standard input") from None
