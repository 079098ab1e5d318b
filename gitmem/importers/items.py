"""What a reader of a foreign format yields."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Item:
    """One learning to be, as the flat values that `learn` takes."""

    path: str
    line: int
    values: dict[str, Any]
    # What was changed or left out on the way. Equal notes are reported once.
    notes: tuple[str, ...] = ()
