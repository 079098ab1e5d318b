"""A learning's Markdown as HTML that runs nothing and loads nothing."""

import re
from collections.abc import Iterable, Iterator

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup

from gitmem.model.learning import Learning

_WEB_ADDRESS = re.compile(r"(https?://|mailto:)", re.IGNORECASE)
_EXCERPT = 220
_MARKDOWN = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])


def is_web_address(text: str | None) -> bool:
    return bool(_WEB_ADDRESS.match(text or ""))


def html(text: str) -> Markup:
    tokens = _MARKDOWN.parse(text)
    for token in tokens:
        if token.type in ("heading_open", "heading_close") and token.tag == "h1":
            # The summary is the page's one first heading.
            token.tag = "h2"
        if style := token.attrs.pop("style", None):
            # The content policy forbids the inline style that aligns a table's column.
            token.attrs["class"] = str(style).replace("text-align:", "align-")
        if token.children:
            token.children = list(_inert(token.children))
    return Markup(_MARKDOWN.renderer.render(tokens, _MARKDOWN.options, {}))


def excerpt(learning: Learning) -> str:
    """Its description, or else the start of its detail, as plain text."""
    blocks = _MARKDOWN.parse(learning.description or learning.detail[: 5 * _EXCERPT])
    pieces = ("".join(map(_plain, block.children)) for block in blocks if block.children)
    text = " ".join(" ".join(pieces).split())
    return text if len(text) <= _EXCERPT else text[:_EXCERPT].rstrip() + "\N{HORIZONTAL ELLIPSIS}"


def _plain(token: Token) -> str:
    return " " if token.type.endswith("break") else token.content


def _inert(tokens: Iterable[Token]) -> Iterator[Token]:
    """An image becomes a link to it, and a link that does not lead to the web becomes text."""
    tags: list[str] = []
    for token in tokens:
        if token.type == "image":
            opening = _opening(str(token.attrs["src"]), in_link=bool(tags))
            yield opening
            yield Token("text", "", 0, content=f"[image: {token.content or 'not loaded'}]")
            yield Token("link_close", opening.tag, -1)
        elif token.type == "link_open":
            opening = _opening(str(token.attrs["href"]), in_link=bool(tags))
            tags.append(opening.tag)
            yield opening
        elif token.type == "link_close":
            yield Token("link_close", tags.pop(), -1)
        else:
            yield token


def _opening(address: str, *, in_link: bool) -> Token:
    if is_web_address(address) and not in_link:
        return Token("link_open", "a", 1, {"href": address, "rel": "noreferrer nofollow"})
    return Token("link_open", "span", 1, {"class": "unlinked", "title": address})
