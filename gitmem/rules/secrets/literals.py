"""Reads the value that starts at a position, whatever language surrounds it."""

import re
from typing import NamedTuple

from gitmem.rules.secrets.spans import Span

# The bound keeps a scan linear when many names share one unbroken run of text.
_QUOTED = re.compile(
    r"""
    (?:[rbufN@]{1,2}(?=["']))?
    (?P<quote> \\?["'] | `) (?P=quote){0,2}+ (?P<value> [^\n]{1,400}? ) (?<!\\)(?P=quote)
    """,
    re.VERBOSE,
)
_BARE = re.compile(r"""(?:\*\*|["'`])?(?P<value>[^\s"'`]{1,400})""")
_BARE_REST = re.compile(r"[\w+/=.-]*[\w=]|")
_NEXT_FIELD = re.compile(
    r"[&;,](?:(?:[A-Za-z][a-z_.]+ ?){1,3}+(?:[=:]|$)|[a-z]=)|</|\]\]>|\\n|\*\*[.,:;]?$"
)
_CLOSING = ".,;:)]}>\\|"


class Literal(NamedTuple):
    value: str
    start: int
    quoted: bool = False

    @property
    def end(self) -> int:
        return self.start + len(self.value)

    def span(self, kind: str) -> Span:
        return Span(kind, self.start, self.end)


def read_literal(text: str, position: int) -> Literal:
    """The string or bare word at `position`. Its value is empty if there is none."""
    if quoted := _QUOTED.match(text, position):
        return Literal(quoted["value"], quoted.start("value"), quoted=True)
    if bare := _BARE.match(text, position):
        value = _NEXT_FIELD.split(bare["value"], maxsplit=1)[0]
        return Literal(value.rstrip(_CLOSING), bare.start("value"))
    return Literal("", position)


def to_end_of_token(text: str, span: Span) -> Span:
    """`span`, extended over the rest of a token too long to have been read whole."""
    rest = _BARE_REST.match(text, span.end)
    return span._replace(end=rest.end()) if rest and span.end - span.start >= 390 else span
