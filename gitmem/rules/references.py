"""Ids that learnings name, and ids that two files share."""

from collections.abc import Callable, Iterator, Mapping, Sequence

from gitmem.findings import Finding, Rule
from gitmem.model.layout import fold
from gitmem.model.learning import Learning
from gitmem.model.reading import Document

# The learning with an id, if there is one that can be read.
Lookup = Callable[[str], Learning | None]


def named_by(learning: Learning) -> list[tuple[str, str]]:
    """Each field that names another learning, with that id."""
    successor = [("superseded_by", learning.superseded_by)] if learning.superseded_by else []
    return successor + [("consolidated_from", name) for name in learning.consolidated_from]


def findings(
    document: Document, paths_by_id: Mapping[str, Sequence[str]], lookup: Lookup
) -> Iterator[Finding]:
    learning = document.learning

    def finding(field: str, cause: str, hint: str) -> Finding:
        line = document.values.finding((field,), cause).line
        return Finding(Rule.REFERENCE, cause, hint, learning.path, line)

    for other in paths_by_id.get(fold(learning.id), ()):
        if other != learning.path:
            cause = f"duplicate id: {other} has it too, and letter case does not set ids apart"
            yield Finding(Rule.PATH, cause, "rename one of the two files", learning.path)
            break
    for field, name in named_by(learning):
        if fold(name) == fold(learning.id):
            yield finding(field, f"{field} names the learning itself", "name another learning")
        elif fold(name) not in paths_by_id:
            hint = "give a whole id: the name of a learning's file without .md"
            yield finding(field, f"{field} names {name[:80]}, which does not exist", hint)
    if learning.superseded_by and learning.active:
        cause = "superseded_by is set, but the learning is still active"
        yield finding("superseded_by", cause, "add status: superseded")
    if _in_a_circle(learning, lookup):
        cause = "superseded_by leads round in a circle, so no learning replaces this one"
        yield finding("superseded_by", cause, "keep one of them active")


def _in_a_circle(start: Learning, lookup: Lookup) -> bool:
    seen: set[str] = set()
    current: Learning | None = start
    while current and current.superseded_by and fold(current.id) not in seen:
        seen.add(fold(current.id))
        current = lookup(current.superseded_by)
    return len(seen) > 1 and current is not None and fold(current.id) == fold(start.id)
