"""JSON Lines: one flat object a line, as `export` writes them."""

import json
from collections.abc import Iterator
from typing import Any

from gitmem.errors import Refused
from gitmem.findings import Finding, Rule
from gitmem.importers.items import Item

EXAMPLE = 'for example, {"summary": "Open SQLite in WAL mode", "detail": "Readers block writers."}'


def read(text: str, path: str) -> Iterator[Item | Finding]:
    for number, line in enumerate(text.split("\n"), 1):
        if line.strip():
            try:
                yield Item(path, number, parse_object(line, path, number))
            except Refused as refusal:
                yield refusal.findings[0]


def parse_object(text: str, path: str, line: int = 1) -> dict[str, Any]:
    try:
        value = json.loads(text, object_pairs_hook=_without_repeats, parse_constant=_no_constant)
    except json.JSONDecodeError as error:
        cause, line = f"this is not valid JSON: {error.msg}", line + error.lineno - 1
    except ValueError as error:
        cause = str(error).partition(":")[0]
    except RecursionError:
        cause = "values nest deeper than the limit"
    else:
        if isinstance(value, dict):
            return value
        cause = "this is not a JSON object"
    raise Refused(Finding(Rule.SCHEMA, cause, EXAMPLE, path, line))


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(found := dict(pairs)) < len(pairs):
        raise ValueError("a key appears twice")
    return found


def _no_constant(name: str) -> None:
    raise ValueError(f"{name} is not valid JSON")
