"""YAML as people type it.

PyYAML does the parsing, but none of its typing: every scalar stays text until a schema says what
it is, so `no`, `3.10` and `0123456` survive. Characters that people mean literally and YAML does
not are swapped for stand-ins while it parses.
"""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count
from typing import Any

import yaml

from gitmem.errors import Refused
from gitmem.findings import Finding, Rule
from gitmem.model.conform import Unquoted
from gitmem.model.schema import Location

MAX_DEPTH = 16
_MAX_REPAIRS = 40
_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
_NULLS = ("", "~", "null", "Null", "NULL")

_SWAPPED = "#*{},`@%"
_LITERAL = re.compile(
    r"""
      (?P<comment> ^[ \t]*\#.*                     # a whole line
                 | :[ \t]+\#.*(?=\n(?:[ \t]+\S|-[ ]))  # after a key whose value follows below
                 | [\]}"'][ \t]+\#[^\n"'\]}]*$ )   # after a closed list or quote
    | \#(?=[^\s#])                                 # PR #685, tags: #jwt
    | \*(?![\w-]+[ \t]*(?:$|[,\]}]))               # **/*.ts, but not an alias such as *base
    | (?<=[\w./*-])\{[^{}\s]*\}                    # *.{ts,js}
    | [`@%]
    """,
    re.MULTILINE | re.VERBOSE,
)
_KEY_AND_VALUE = re.compile(r"([ ]*(?:- )?[\w-]+:[ \t]+)(\S.*?)[ \t]*")


@dataclass(frozen=True)
class Parsed:
    data: dict[str, Any]
    lines: dict[Location, int]


def parse(text: str, path: str, first_line: int = 1) -> Parsed:
    """A map of text, lists and maps, with the line of each value. Raises `Refused`."""
    stand_ins = _unused_characters(text)
    hide, restore = str.maketrans(_SWAPPED, stand_ins), str.maketrans(stand_ins, _SWAPPED)
    lines = _LITERAL.sub(lambda m: m["comment"] or m[0].translate(hide), text).split("\n")
    builder = _Builder(path, first_line, restore)
    for repairs in count():
        try:
            return builder.document(yaml.parse("\n".join(lines), Loader=_LOADER))
        except yaml.MarkedYAMLError as error:
            marks = [mark.line for mark in (error.problem_mark, error.context_mark) if mark]
            if repairs < _MAX_REPAIRS and any(_quote_value(lines, line) for line in marks):
                continue
            in_open_value = "flow" in str(error.context) or "quoted" in str(error.context)
            line = min(marks[-1] if in_open_value else marks[0], len(lines) - 1)
            cause = "a tab indents this line" if lines[line].startswith("\t") else error.problem
            hint = 'indent with spaces, close brackets and quote odd text, as in when: "a: b"'
            raise builder.refusal(line, f"this is not valid YAML: {cause}", hint) from None
        except (yaml.YAMLError, UnicodeError):
            bad = (number for number, line in enumerate(lines) if not line.isprintable())
            cause = "this is not valid YAML: it holds a control character"
            raise builder.refusal(next(bad, 0), cause, "remove that character") from None
    raise AssertionError


def _unused_characters(text: str) -> str:
    upper = text.upper()
    free = (c for c in range(0x10FF00, 0xF0000, -1) if chr(c) not in text and f"{c:X}" not in upper)
    return "".join(chr(next(free)) for _ in _SWAPPED)


def _quote_value(lines: list[str], number: int) -> bool:
    """Read `when: error: locked` or `when: [WIP] a fix` as the text that it is."""
    found = _KEY_AND_VALUE.fullmatch(lines[number]) if number < len(lines) else None
    if not found:
        return False
    key, value = found.groups()
    closer = {"[": "]", "{": "}", '"': '"', "'": "'"}.get(value[0])
    if closer:
        is_text = closer in value[1:] and not value.endswith((closer, ","))
    else:
        is_text = value[0] not in "|>&!*" and bool(re.search(r":(\s|$)|^[-?] ", value))
    if is_text:
        lines[number] = key + json.dumps(value, ensure_ascii=False)
    return is_text


class _Builder:
    """Turns parser events into values, refusing what could hide or multiply content."""

    def __init__(self, path: str, first_line: int, restore: dict[int, int]) -> None:
        self._path = path
        self._first_line = first_line
        self._restore = restore
        self._lines: dict[Location, int] = {}

    def refusal(self, line: int, cause: str, hint: str) -> Refused:
        return Refused(Finding(Rule.SCHEMA, cause, hint, self._path, self._first_line + line))

    def document(self, stream: Iterator[Any]) -> Parsed:
        self._lines = {}
        frame = (yaml.StreamStartEvent, yaml.DocumentStartEvent, yaml.DocumentEndEvent)
        events = (event for event in stream if not isinstance(event, frame))
        data = None
        while not isinstance(event := next(events), yaml.StreamEndEvent):
            value = self._value(event, events, ())
            if value in _NULLS:
                continue
            if data is not None or not isinstance(value, dict):
                cause = "expected one block of `key: value` lines"
                hint = "put a blank after each colon, as in impact: 0.7"
                raise self.refusal(event.start_mark.line, cause, hint)
            data = value
        return Parsed(data or {}, self._lines)

    def _value(self, event: Any, events: Iterator[Any], at: Location) -> Any:
        line = event.start_mark.line
        if event.anchor or event.tag:
            cause = "YAML anchors, aliases and tags are not allowed"
            raise self.refusal(line, cause, 'quote text that starts with & * or !, as in "*draft"')
        if len(at) > MAX_DEPTH:
            raise self.refusal(line, f"values nest deeper than the limit of {MAX_DEPTH}", "")
        if isinstance(event, yaml.ScalarEvent):
            text = event.value.translate(self._restore)
            return text if event.style else Unquoted(text)
        if isinstance(event, yaml.MappingStartEvent):
            return self._mapping(events, at)
        items: list[Any] = []
        while not isinstance(event := next(events), yaml.SequenceEndEvent):
            self._lines[*at, len(items)] = self._first_line + event.start_mark.line
            items.append(self._value(event, events, (*at, len(items))))
        return items

    def _mapping(self, events: Iterator[Any], at: Location) -> dict[str, Any]:
        entries: dict[str, Any] = {}
        while not isinstance(event := next(events), yaml.MappingEndEvent):
            line = event.start_mark.line
            key = self._value(event, events, (*at, ""))
            if not isinstance(key, str):
                raise self.refusal(line, "a key must be plain text", "for example, impact: 0.7")
            if key in entries:
                cause = f"the key {key} appears twice, first on line {self._lines[*at, key]}"
                raise self.refusal(line, cause, "keep one of the two")
            self._lines[*at, key] = self._first_line + line
            value = self._value(next(events), events, (*at, key))
            entries[str(key)] = None if isinstance(value, Unquoted) and value in _NULLS else value
        return entries
