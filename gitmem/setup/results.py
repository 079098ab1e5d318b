"""What the verbs that set things up return."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Written:
    # What was written or removed, from the repository's root.
    files: tuple[str, ...]
    warnings: tuple[str, ...] = ()
