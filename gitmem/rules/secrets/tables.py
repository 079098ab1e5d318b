"""Values in Markdown tables and in CSV, named by their column or by the cell to their left."""

import re
from collections.abc import Iterator

from gitmem.rules.secrets.literals import read_literal
from gitmem.rules.secrets.names import Holds, what_it_holds
from gitmem.rules.secrets.spans import Span

_LONGEST_HEADING = 50
# For each separator, what a row looks like and what a cell of it does.
_LAYOUTS = {
    "|": (
        re.compile(r"^(?: *\||.* \| ).*", re.MULTILINE),
        re.compile(r"(?:\||^) *([^|\n]+)", re.MULTILINE),
    ),
    ",": (
        re.compile(r"^[^\s,]++,\S*+$", re.MULTILINE),
        re.compile(r"(?:,|^)([^,\n]*)", re.MULTILINE),
    ),
}


def find(text: str) -> Iterator[Span]:
    for separator, (row, cell) in _LAYOUTS.items():
        if separator in text:
            yield from _in_layout(text, row, cell)


def _in_layout(text: str, rows: re.Pattern[str], cell: re.Pattern[str]) -> Iterator[Span]:
    columns: dict[int, Holds | None] = {}
    previous_end = -2
    for row in rows.finditer(text):
        cells = list(cell.finditer(text, *row.span()))
        names = {
            index: what_it_holds(match[1])
            for index, match in enumerate(cells)
            if len(match[1]) < _LONGEST_HEADING
        }
        if row.start() > previous_end + 1:
            columns = names
        previous_end = row.end()
        for index, match in enumerate(cells):
            if holds := columns.get(index) or names.get(index - 1):
                yield from _in_cell(match[1], match.start(1), holds)


def _in_cell(cell: str, offset: int, holds: Holds) -> Iterator[Span]:
    literal = read_literal(cell, 0)
    fills_cell = not cell[literal.end :].strip("`*\"' ")
    if fills_cell and holds.accepts(literal.value):
        yield Span(f"{holds.value} in a table", offset + literal.start, offset + literal.end)
