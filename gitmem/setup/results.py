"""What the verbs that set things up return."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Written:
    # What was written or removed, from the repository's root.
    files: tuple[str, ...]
    warnings: tuple[str, ...] = ()


@dataclass(frozen=True)
class Plan:
    """The text to write, by path. Nothing is written until every part has its plan."""

    files: dict[str, str]
    warnings: tuple[str, ...] = ()
