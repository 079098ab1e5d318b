"""JSON with comments, edited in place. Taking out what was put in gives the same bytes back.

Clients' settings hold comments and trailing commas, and a parser that prints the file again
loses those and the layout. So every edit here is a splice into the text.
"""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

_COMMENT = r"//[^\r\n]*|/\*[\s\S]*?\*/"
_GAP = re.compile(rf"(?:[\s\ufeff]+|{_COMMENT})*")
_REST_OF_LINE = re.compile(rf"(?:[ \t]+|{_COMMENT})*+(?=\r?\n)")
_SCALAR = re.compile(r'"(?:[^"\\]|\\.)*"|[\w.+-]+')
_CLOSERS = {"{": "}", "[": "]"}


@dataclass(frozen=True)
class Child:
    """A member of an object, or an item of a list, which has no key."""

    key: str | None
    start: int
    node: "Node"
    comma: int | None


@dataclass(frozen=True)
class Node:
    value: Any
    start: int
    end: int
    children: tuple[Child, ...] = ()

    def member(self, key: str) -> Child | None:
        """Of two with one key the last counts, as it does for the clients."""
        return next((child for child in reversed(self.children) if child.key == key), None)

    def at(self, path: Sequence[str]) -> "Node | None":
        if not path:
            return self
        child = self.member(path[0])
        return child.node.at(path[1:]) if child else None


def is_blank(text: str) -> bool:
    """Whether it holds comments and white space at most."""
    return _skip(text, 0) == len(text)


def parse(text: str) -> Node:
    """Raises json.JSONDecodeError."""
    root = _node(text, _skip(text, 0))
    if (end := _skip(text, root.end)) != len(text):
        raise json.JSONDecodeError("more follows the value", text, end)
    return root


def append(text: str, parent: Node, key: str | None, value: Any) -> str:
    """With one more child at the end of `parent`, laid out as its neighbours are."""
    newline = "\r\n" if "\r\n" in text else "\n"
    label = "" if key is None else f"{json.dumps(key)}: "
    step = _indent_step(text)

    def on_its_own_line(margin: str) -> str:
        lines = (label + json.dumps(value, indent=step)).splitlines()
        return "".join(newline + margin + line for line in lines)

    if not parent.children:
        margin, inside = _margin(text, parent.start), text[parent.start + 1 : parent.end - 1]
        comments = inside.rstrip()
        closing = inside[len(comments) :] if comments else newline + margin
        added = comments + on_its_own_line(margin + step) + closing
        return text[: parent.start + 1] + added + text[parent.end - 1 :]

    last = parent.children[-1]
    after = last.node.end if last.comma is None else last.comma + 1
    separator, trailing = (",", "") if last.comma is None else ("", ",")
    if not _starts_line(text, last.start):
        return f"{text[:after]}{separator} {label}{json.dumps(value)}{trailing}{text[after:]}"
    # A comment at the end of the last line stays with that line.
    remark = rest[0] if (rest := _REST_OF_LINE.match(text, after)) else ""
    added = separator + remark + on_its_own_line(_margin(text, last.start)) + trailing
    return text[:after] + added + text[after + len(remark) :]


def remove(text: str, parent: Node, child: Child) -> str:
    earlier = parent.children[: parent.children.index(child)]
    # The comma before it, or else the opening bracket.
    mark = (earlier[-1].comma if earlier else None) or parent.start
    gap, after = text[mark + 1 : child.start].rstrip(" \t"), text[child.node.end :]
    if child.comma is not None:
        after = text[child.node.end : child.comma] + text[child.comma + 1 :]
    # What follows on its line must not slide into a comment on the line above.
    below_comment = any(it.startswith("//") for it in re.findall(_COMMENT, gap)[-1:])
    if gap.endswith("\n") and (after.startswith(("\r", "\n")) or not below_comment):
        gap = gap.removesuffix("\n").removesuffix("\r")
    drops_comma = bool(earlier) and child.comma is None
    return text[: mark if drops_comma else mark + 1] + gap + after


def _node(text: str, start: int) -> Node:
    opener = text[start : start + 1]
    if opener not in _CLOSERS:
        return _scalar(text, start)
    children = tuple(_children(text, start))
    end = start + 1
    if children:
        end = children[-1].node.end if children[-1].comma is None else children[-1].comma + 1
    end = _expect(text, end, _CLOSERS[opener])
    if opener == "[":
        return Node([child.node.value for child in children], start, end, children)
    return Node({child.key: child.node.value for child in children}, start, end, children)


def _children(text: str, opening: int) -> Iterator[Child]:
    start = _skip(text, opening + 1)
    while not text.startswith(_CLOSERS[text[opening]], start):
        key, value_start = None, start
        if text[opening] == "{":
            name = _scalar(text, start)
            key, value_start = str(name.value), _skip(text, _expect(text, name.end, ":"))
        node = _node(text, value_start)
        following = _skip(text, node.end)
        if not text.startswith(",", following):
            yield Child(key, start, node, None)
            return
        yield Child(key, start, node, following)
        start = _skip(text, following + 1)


def _scalar(text: str, start: int) -> Node:
    found = _SCALAR.match(text, start)
    token = found[0] if found else ""
    try:
        return Node(json.loads(token), start, start + len(token))
    except ValueError:
        raise json.JSONDecodeError("a value is expected", text, start) from None


def _expect(text: str, position: int, mark: str) -> int:
    position = _skip(text, position)
    if not text.startswith(mark, position):
        raise json.JSONDecodeError(f"{mark} is expected", text, position)
    return position + 1


def _skip(text: str, position: int) -> int:
    gap = _GAP.match(text, position)
    return gap.end() if gap else position


def _line_before(text: str, position: int) -> str:
    return text[text.rfind("\n", 0, position) + 1 : position]


def _starts_line(text: str, position: int) -> bool:
    return not _line_before(text, position).strip()


def _margin(text: str, position: int) -> str:
    line = _line_before(text, position)
    return line[: len(line) - len(line.lstrip(" \t"))]


def _indent_step(text: str) -> str:
    first = re.search(r'^[ \t]+(?=")', text, re.MULTILINE)
    return first[0] if first else "  "
