"""Markup that a rendered view leaves out. Inside code it is shown, and so it is ordinary."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import cache
from itertools import accumulate
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

# Most texts have none of these, and need no Markdown parser.
_SUSPECT = re.compile(r"<!--|<script|<style|\]:\s*(?:#|<>)", re.IGNORECASE)
_HIDDEN = re.compile(r"""[\s/"']hidden(?![\w-])""", re.IGNORECASE)
_UNSEEN = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)
_QUOTED = re.compile(r""""[^"]*"|'[^']*'""")
# In a link's address, title or label, a backtick opens no code span.
_LINK = re.compile(r"\][(\[]|<[^\s<>`]*+`")
# The inline parser can take time that grows with the square of a paragraph's length.
_LONGEST_PARSED = 5000
_TOKEN = re.compile(
    r"""
      (?P<escape>\\[^\n])
    | (?P<ticks>`+)
    | (?P<comment><!--)
    | <(?P<raw>script|style)(?![\w-])
    | <(?P<tag>[a-z][\w-]*+)(?P<attributes>[\s/](?:=\s*"[^"]*"|=\s*'[^']*'|[^<>])*+)?(?:>|(?=<))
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
    if not _SUSPECT.search(text) and not (
        "<" in text and (_HIDDEN.search(text) or _UNSEEN.search(text))
    ):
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
        elif kind and token["tag"] and not _is_well_formed(token):
            # Markdown shows it as text. Only a block of HTML reaches a browser, which forgives it.
            at = token.start() + 1
        elif hidden := _hidden(text, token):
            yield hidden
            at = hidden.end
        else:
            # The rest of a tag may hide another.
            at = token.start() + 1 if "<" in token[0][1:] else token.end()


def _is_well_formed(tag: re.Match[str]) -> bool:
    return tag[0].endswith(">") and not re.search("[\"'`]", _QUOTED.sub("", tag[0]))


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
    attributes = token["attributes"] or ""
    if _HIDDEN.search(_QUOTED.sub('""', attributes)) or _UNSEEN.search(attributes):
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
    env: dict[str, Any] = {}
    for token in _parser(inline=False).parse(text.replace("\r", " "), env):
        if token.map and token.type in ("fence", "code_block", "inline", "tr_open"):
            block = _Block(offsets[token.map[0]], offsets[token.map[1]], token.type)
            if block.start >= blocks[-1].end:
                blocks.append(block)
        if token.type == "inline" and _only_looks_like_code(token.content, env):
            blocks[-1] = blocks[-1]._replace(kind="")
    return blocks


def _only_looks_like_code(paragraph: str, env: dict[str, Any]) -> bool:
    """Whether backticks in a link may pair up around markup that is then hidden after all."""
    if "`" not in paragraph or not _LINK.search(paragraph):
        return False
    # Parsers disagree about a backtick in a label.
    if len(paragraph) > _LONGEST_PARSED or "`" in "".join(env.get("references", ())):
        return True
    pieces = _parser(inline=True).parseInline(paragraph, env)[0].children or ()
    tags = (_TOKEN.match(piece.content) for piece in pieces if piece.type == "html_inline")
    return any(tag and _hidden(tag.string, tag) for tag in tags)


@cache
def _parser(*, inline: bool) -> "MarkdownIt":
    from markdown_it import MarkdownIt

    parser = MarkdownIt("commonmark").enable("table")
    return parser if inline else parser.disable("inline")
