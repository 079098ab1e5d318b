"""Whether a learning's assertions fail on the published commit, remembered by content."""

import sqlite3
from contextlib import suppress
from typing import TYPE_CHECKING

from gitmem.errors import GitError
from gitmem.model.identity import digest
from gitmem.model.learning import Assertion, Learning
from gitmem.recall import filters
from gitmem.recall.index import Index
from gitmem.sources.shelf import PROJECT, Shelf
from gitmem.sources.snapshot import Snapshot
from gitmem.state import database

if TYPE_CHECKING:
    from gitmem.sources.code import CommitCode


class Staleness:
    def __init__(self, index: Index, shelves: list[Shelf]) -> None:
        self._index = index
        self._snapshots = {shelf.name: shelf for shelf in shelves if isinstance(shelf, Snapshot)}
        self._code: dict[str, CommitCode] = {}
        self._new: dict[str, tuple[str, str, bool]] = {}

    def is_stale(self, learning: Learning) -> bool:
        """A learning from elsewhere may be about this project's code, or about its own."""
        places = [s for name, s in self._snapshots.items() if name in (PROJECT, learning.source)]
        return bool(places) and any(
            not any(self._holds(assertion, place) for place in places)
            for assertion in learning.assertions
        )

    def stale_docs(self) -> set[int]:
        """Evaluates all of them, which also spares later recalls the work."""
        asserting = self._index.learnings(self._index.labelled(filters.HAS_ASSERTIONS))
        stale = {doc for doc, learning in asserting.items() if self.is_stale(learning)}
        self.save()
        return stale

    def save(self) -> None:
        """Best effort, and outside any other transaction."""
        if self._new:
            rows = [(key, *verdict) for key, verdict in self._new.items()]
            with suppress(sqlite3.Error), database.writing(self._index.connection):
                self._index.connection.executemany(
                    "REPLACE INTO verdicts VALUES (?, ?, ?, ?)", rows
                )

    def _holds(self, assertion: Assertion, place: Snapshot) -> bool:
        key = digest(place.name, assertion.type, assertion.pattern, assertion.target, length=20)
        query = "SELECT version, content, holds FROM verdicts WHERE assertion = ?"
        version, content, holds = (
            self._new.get(key) or self._index.rows(query, key).fetchone() or ("", "", True)
        )
        if version == place.version or place.commit is None:
            return bool(holds)
        try:
            code = self._code_of(place)
            if (targets := code.fingerprint(assertion.target)) != content:
                # What cannot be decided is no ground for calling a learning stale.
                holds = code.verdict(assertion).holds is not False
        except GitError:
            # A partial clone has not fetched the code.
            return True
        self._new[key] = (place.version, targets, bool(holds))
        return bool(holds)

    def _code_of(self, place: Snapshot) -> "CommitCode":
        from gitmem.sources.code import CommitCode

        if place.name not in self._code:
            self._code[place.name] = CommitCode(place.repository, place.commit, place.directory)
        return self._code[place.name]
