"""Markup that a rendered view leaves out. Inside code it is shown, and so it is ordinary."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import cache
from itertools import accumulate
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

# Most texts have none of these, and need no Markdown parser.
_SUSPECT = re.compile(r"<!--|<script|<style|\]:\s*(?:#|<>)", re.IGNORECASE)
_HIDING = re.compile(
    r"""[\s/"']hidden(?![\w-])|display\s*:\s*none|visibility\s*:\s*hidden""", re.IGNORECASE
)
_QUOTED = re.compile(r""""[^"]*"|'[^']*'""")
_TOKEN = re.compile(
    r"""
      (?P<escape>\\[^\n])
    | (?P<ticks>`+)
    | (?P<comment><!--)
    | <(?P<raw>script|style)(?![\w-])
    | <(?P<tag>[a-z][\w-]*+)(?P<attributes>[\s/](?:"[^"]*"|'[^']*'|[^<>"'`])*+)?>
    | (?P<note>^[ ]{0,3}\[[^\[\]\n]+\]:[ \t]*(?:\#|<>)(?:[ \t]+["'(].*)?$)  # [//]: # (a comment)
    """,
    re.IGNORECASE | re.MULTILINE | re.VERBOSE,
)


class Span(NamedTuple):
    start: int
    end: int
    what: str


class _Block(NamedTuple):
    start: int
    end: int
    # "fence", "code_block", "inline", "tr_open", or "" where Markdown's inline rules do not apply.
    kind: str


def spans(text: str) -> Iterator[Span]:
    if not _SUSPECT.search(text) and not ("<" in text and _HIDING.search(text)):
        return
    blocks = _blocks(text)
    at = 0
    while token := _TOKEN.search(text, at):
        block = blocks[bisect_right(blocks, token.start(), key=lambda b: b.start) - 1]
        kind = block.kind if token.start() < block.end else ""
        if kind in ("fence", "code_block"):
            at = block.end
        elif token["escape"]:
            at = token.end() if kind else token.start() + 1
        elif token["ticks"]:
            at = _after_code_span(text, token, block) if kind else token.end()
        elif hidden := _hidden(text, token):
            yield hidden
            at = hidden.end
        else:
            # Only a well-formed tag outranks a code span, and the rest of a tag may hide another.
            at = token.start() + 1 if "<" in token[0][1:] else token.end()


def _hidden(text: str, token: re.Match[str]) -> Span | None:
    start = token.start()
    if token["comment"]:
        end = text.find("-->", start + 2)
        return Span(start, len(text) if end < 0 else end + 3, "an HTML comment")
    if token["note"]:
        return Span(start, token.end(), "a Markdown comment")
    if name := token["raw"]:
        return Span(start, _element_end(text, token, name), f"a <{name.lower()}> element")
    # "hidden" counts as an attribute's name, and the two styles count within a value.
    attributes = _QUOTED.sub(lambda m: m[0] if ":" in m[0] else '""', token["attributes"] or "")
    if _HIDING.search(attributes):
        return Span(start, _element_end(text, token, token["tag"]), "a hidden element")
    return None


def _element_end(text: str, token: re.Match[str], name: str) -> int:
    if name.lower() in ("input", "img", "br", "hr"):
        return token.end()
    depth = 1
    for tag in re.compile(rf"<(/?){name}(?![\w-])[^<>]*>", re.IGNORECASE).finditer(
        text, token.end()
    ):
        depth += -1 if tag[1] else 1
        if depth == 0:
            return tag.end()
    return len(text)


def _after_code_span(text: str, opening: re.Match[str], block: _Block) -> int:
    closing = re.compile(f"(?<!`){opening[0]}(?!`)").search(text, opening.end(), block.end)
    if closing is None:
        return opening.end()
    # A table is cut into cells before its code spans are found.
    crosses_cells = block.kind == "tr_open" and re.search(
        r"(?<!\\)\|", text[opening.end() : closing.start()]
    )
    return opening.end() if crosses_cells else closing.end()


def _blocks(text: str) -> list[_Block]:
    offsets = [0, *accumulate(len(line) + 1 for line in text.split("\n"))]
    blocks = [_Block(-1, 0, "")]
    for token in _parser().parse(text.replace("\r", " ")):
        if token.map and token.type in ("fence", "code_block", "inline", "tr_open"):
            block = _Block(offsets[token.map[0]], offsets[token.map[1]], token.type)
            if block.start >= blocks[-1].end:
                blocks.append(block)
    return blocks


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    return MarkdownIt("commonmark").enable("table").disable("inline")
