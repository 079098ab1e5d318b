"""Writing to the terminal. Text from a learning is never allowed to drive it."""

import io
import json
import os
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import click

from gitmem.model.jsonable import jsonable
from gitmem.progress import Advance

# Control characters other than newline and tab, and the marks that reorder or break a line.
_ACTIVE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")
# GitHub's runner obeys this anywhere in a line of a log.
_RUNNER_COMMAND = "##["
_WORTH_A_BAR = 50
# The steps that have been named where no bar can be drawn.
_announced: set[str] = set()


def prepare() -> None:
    """UTF-8 whatever the locale: programs read this output, and so does every terminal."""
    _announced.clear()
    if os.name == "posix" and sys.getfilesystemencoding() != "utf-8" and _typed_in_utf_8():
        # Arguments and file names are decoded before any code of ours runs. So start again.
        os.execv(sys.executable, [sys.executable, "-X", "utf8", *sys.orig_argv[1:]])
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")


def _typed_in_utf_8() -> bool:
    try:
        b"".join(map(os.fsencode, sys.argv)).decode()
    except UnicodeError:
        return False
    return True


def flush() -> None:
    if sys.stdout:
        sys.stdout.flush()


def visible(text: object) -> str:
    shown = _ACTIVE.sub(lambda found: ascii(found[0])[1:-1], str(text))
    return shown.replace(_RUNNER_COMMAND, r"##\x5b") if "GITHUB_ACTIONS" in os.environ else shown


def one_line(text: object) -> str:
    return " ".join(visible(text).split())


def say(text: object = "", *, err: bool = False, **style: Any) -> None:
    click.echo(click.style(visible(text), **style) if style else visible(text), err=err)


def labelled(label: str, text: object, colour: str, *, err: bool = True) -> None:
    click.echo(f"{click.style(f'{label}:', fg=colour, bold=True)} {one_line(text)}", err=err)


def warn(warnings: Iterable[str]) -> None:
    for warning in warnings:
        labelled("warning", warning, "yellow")


def json_line(value: Any, *, indent: int | None = None) -> str:
    text = json.dumps(jsonable(value), ensure_ascii=False, indent=indent)
    text = text.replace(_RUNNER_COMMAND, r"##\u005b")
    return _ACTIVE.sub(lambda found: f"\\u{ord(found[0]):04x}", text)


def say_json(value: Any) -> None:
    click.echo(json_line(value, indent=2 if sys.stdout.isatty() else None))


def table(headers: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Aligned for a person. For a pipe, one row a line with tabs between, and no header."""
    cells = [[one_line("" if cell is None else cell) for cell in row] for row in rows]
    if not sys.stdout.isatty():
        for row in cells:
            click.echo("\t".join(row))
        return
    from rich.console import Console
    from rich.table import Column, Table
    from rich.text import Text

    columns = (Column(header.upper(), overflow="fold") for header in headers)
    shown = Table(*columns, box=None, pad_edge=False, header_style="dim")
    for row in cells:
        shown.add_row(*map(Text, row))
    Console().print(shown)


def is_interactive() -> bool:
    return bool(sys.stdin and sys.stdin.isatty() and sys.stderr.isatty())


@contextmanager
def progress_bar(label: str, total: int | None) -> Iterator[Advance]:
    if (total is not None and total < _WORTH_A_BAR) or not sys.stderr:
        yield lambda steps: None
    elif not sys.stderr.isatty():
        if label not in _announced:
            _announced.add(label)
            say(f"{label}...", err=True)
        yield lambda steps: None
    else:
        from rich.console import Console
        from rich.progress import Progress

        with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
            task = bar.add_task(label, total=total)
            yield lambda steps: bar.advance(task, steps)
