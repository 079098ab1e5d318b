"""How slow work reports itself without the library touching a terminal."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar
from typing import TypeVar

T = TypeVar("T")
Advance = Callable[[int], None]
Reporter = Callable[[str, int | None], AbstractContextManager[Advance]]

_reporter: ContextVar[Reporter | None] = ContextVar("reporter", default=None)


@contextmanager
def reported_by(reporter: Reporter) -> Iterator[None]:
    token = _reporter.set(reporter)
    try:
        yield
    finally:
        _reporter.reset(token)


def task(label: str, total: int | None = None) -> AbstractContextManager[Advance]:
    """A piece of slow work. Call what it yields with the number of steps just done."""
    reporter = _reporter.get()
    return reporter(label, total) if reporter else nullcontext(lambda steps: None)


def each(label: str, items: Sequence[T]) -> Iterator[T]:
    with task(label, len(items)) as advance:
        for item in items:
            yield item
            advance(1)
