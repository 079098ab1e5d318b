"""A unified diff as numbered lines, with nothing in them invisible."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from gitmem.rules.hidden import characters

_HUNK = re.compile(r"@@ -(\d+)\S* \+(\d+)")


class Line(NamedTuple):
    # "added", "removed", "same", or "gap" between two hunks.
    kind: str
    old: int | None
    new: int | None
    text: str


def lines(diff: str) -> Iterator[Line]:
    old = new = None
    for line in diff.split("\n"):
        if hunk := _HUNK.match(line):
            if old is not None or int(hunk[2]) > 1:
                yield Line("gap", None, None, "")
            old, new = int(hunk[1]), int(hunk[2])
        elif old is not None and new is not None:
            kind = {"+": "added", "-": "removed"}.get(line[:1], "same")
            in_old, in_new = kind != "added", kind != "removed"
            yield Line(kind, old if in_old else None, new if in_new else None, visible(line[1:]))
            old, new = old + in_old, new + in_new


def visible(text: str) -> str:
    """A direction override would make a line read as something that it is not."""
    hidden = set(characters.positions(text))
    return "".join(f"<U+{ord(c):04X}>" if at in hidden else c for at, c in enumerate(text))
