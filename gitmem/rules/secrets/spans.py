"""What every detector returns."""

from collections.abc import Iterable
from typing import NamedTuple


class Span(NamedTuple):
    kind: str
    start: int
    end: int


def merged(spans: Iterable[Span]) -> list[Span]:
    """Sorted, with overlaps joined. Of spans that start together, the first names the kind."""
    result: list[Span] = []
    for span in sorted(spans, key=lambda span: span.start):
        if result and span.start < result[-1].end:
            result[-1] = result[-1]._replace(end=max(span.end, result[-1].end))
        else:
            result.append(span)
    return result
