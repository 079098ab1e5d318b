"""Which part of a long list a page shows."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self, TypeVar

T = TypeVar("T")
SIZE = 25


@dataclass(frozen=True)
class Paging:
    number: int
    last: int

    @classmethod
    def nearest(cls, wanted: int, total: int) -> Self:
        """A list may have shrunk since a link to its last page was made."""
        last = max(math.ceil(total / SIZE), 1)
        return cls(min(max(wanted, 1), last), last)

    @property
    def offset(self) -> int:
        return (self.number - 1) * SIZE

    def cut(self, items: Sequence[T]) -> Sequence[T]:
        return items[self.offset : self.offset + SIZE]
