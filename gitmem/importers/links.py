"""Records that name each other, by the ids that they now have."""

from collections.abc import Container, Iterator, Sequence
from dataclasses import replace

from gitmem.importers.candidates import Candidate
from gitmem.importers.results import Tally
from gitmem.model import layout
from gitmem.rules import references

# GitHub's diff view shows 300 files.
FILES_PER_PROPOSAL = 250


def linked(
    new: Sequence[Candidate], everyone: Sequence[Candidate], published: Container[str], tally: Tally
) -> Iterator[Candidate]:
    """A link to a record that does not come along is left out. The status holds without it."""
    arriving = {it.learning.id for it in new}
    ids = {
        _key(name): it.learning.id
        for it in reversed(everyone)
        if it.learning.id in arriving or layout.fold(it.learning.id) in published
        for name in it.item.names
    }
    successors = {
        ids.get(_key(name)): ids.get(_key(it.item.names[0]), "") if it.item.names else ""
        for it in everyone
        for name in it.item.links.get("supersedes", ())
        if ids.get(_key(name)) != it.learning.id
    }
    for candidate in new:
        item, learning = candidate.item, candidate.learning
        found: dict[str, list[str]] = {}
        for field in ("superseded_by", "consolidated_from"):
            named = [ids.get(_key(name)) for name in item.links.get(field, ())]
            found[field] = [it for it in named if it and it != learning.id]
            if len(found[field]) < len(named):
                tally.note(item, f"{field} names a record that is not in this import (ignored)")
        if learning.id in successors:
            learning = replace(learning, status="superseded")
        own = ids.get(_key(learning.superseded_by or ""), learning.superseded_by)
        choices = (*found["superseded_by"], successors.get(learning.id), own)
        learning = replace(
            learning,
            superseded_by=next(filter(None, choices), learning.superseded_by),
            consolidated_from=(*learning.consolidated_from, *found["consolidated_from"]),
        )
        yield Candidate(item, learning)


def batches(candidates: Sequence[Candidate]) -> Iterator[list[Candidate]]:
    """Learnings that name each other travel together, or neither proposal could pass its check."""
    groups = {layout.fold(it.learning.id): [it] for it in candidates}
    for candidate in candidates:
        for _, name in references.named_by(candidate.learning):
            mine, theirs = groups[layout.fold(candidate.learning.id)], groups.get(layout.fold(name))
            if theirs is not None and theirs is not mine:
                smaller, larger = sorted((mine, theirs), key=len)
                larger += smaller
                groups |= {layout.fold(it.learning.id): larger for it in smaller}
    batch: list[Candidate] = []
    for group in {id(group): group for group in groups.values()}.values():
        if batch and len(batch) + len(group) > FILES_PER_PROPOSAL:
            yield batch
            batch = []
        batch += group
    yield batch


def _key(name: str) -> str:
    """Wikis write a name as [[name]]."""
    return layout.fold(name.strip("[]' ").removeprefix("./"))
