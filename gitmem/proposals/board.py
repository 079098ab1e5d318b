"""The proposals of one source as they stand now, and this clone's records of them."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from functools import cached_property
from typing import Self

from gitmem.errors import GitmemError
from gitmem.forges.branches import Branches
from gitmem.forges.plain import PlainGit
from gitmem.forges.protocol import Forge, Request
from gitmem.forges.selection import forge_for
from gitmem.git.entries import Entry
from gitmem.model import layout
from gitmem.model.learning import id_of
from gitmem.proposals.results import foreign
from gitmem.sources.shelf import LooseFiles, Shelf
from gitmem.sources.snapshot import Snapshot, read_capped
from gitmem.sources.source import Source
from gitmem.state.outbox import Outbox, Record, State

_TIME_TO_EXPLAIN = timedelta(days=1)


class Board:
    def __init__(self, source: Source) -> None:
        self.source = source
        self.outbox = Outbox(source.state)
        # Why the remote, or else the forge's API, could not be asked.
        self.remote_trouble: GitmemError | None = None
        self.forge_trouble: GitmemError | None = None
        # By branch. Without the forge's word, every branch that is not merged counts as open.
        self.open: dict[str, Request] = {}

    @classmethod
    @contextmanager
    def current(cls, source: Source) -> Iterator[Self]:
        """Fetched just now, and held against other processes. Failing to fetch is no error."""
        with source.exclusive():
            board = cls(source)
            board.refresh()
            yield board

    @property
    def published(self) -> Snapshot:
        return self.source.snapshot

    @property
    def trouble(self) -> GitmemError | None:
        return self.remote_trouble or self.forge_trouble

    @cached_property
    def branches(self) -> Branches:
        source, published = self.source, self.published
        base = source.tip.branch or source.last_fetch.get("branch") or ""
        return Branches(source.repository, source.wiring, published.config, base, published.commit)

    @cached_property
    def forge(self) -> Forge:
        return forge_for(self.branches, self.published.directory)

    @property
    def destination(self) -> str:
        remote = self.source.wiring.push_remote
        return remote.name if remote else ""

    def refresh(self) -> None:
        for name in ("branches", "forge"):
            self.__dict__.pop(name, None)
        try:
            self.source.fetch()
            self.branches.fetch(self.source.advertised)
        except GitmemError as error:
            self.remote_trouble = error
        if self.published.commit is None:
            return
        if not self.remote_trouble:
            try:
                self.open = {request.branch: request for request in self.forge.requests()}
                self._reconcile()
            except GitmemError as error:
                self.forge_trouble = error
        if self.trouble and not self.open:
            by_git_alone = PlainGit(self.branches, self.published.directory)
            self.open = {request.branch: request for request in by_git_alone.requests()}

    def require_reachable(self) -> None:
        if self.trouble:
            raise self.trouble

    def decline_reason(self, request: Request) -> str:
        return foreign(self.forge.reason(request))

    def pending(self) -> list[Shelf]:
        """What each open proposal brings, named by its id."""
        tips = self.branches.tips
        return [_BranchFiles(self, branch, tips[branch]) for branch in self.open if branch in tips]

    def follow_up(self, record: Record) -> Record:
        """The record of a proposal that was sent and is not open, as the forge now has it."""
        return self._note(record, self._fate(record))

    def _reconcile(self) -> None:
        for record in self.outbox.records(self.source.name, State.OPEN, State.DECLINED):
            if request := self.open.get(record.branch):
                self._note(record, record.moved(State.OPEN, url=request.url))
            elif record.state is State.OPEN or _may_yet_get_a_reason(record):
                self.follow_up(record)

    def _note(self, record: Record, found: Record) -> Record:
        return record if found == record else self.outbox.put(found)

    def _fate(self, record: Record) -> Record:
        request = self.forge.latest(record.branch)
        if record.state is State.DECLINED and (not request or request.state is State.WITHDRAWN):
            return record
        if request:
            reason = self.decline_reason(request) if request.state is State.DECLINED else ""
            return record.moved(request.state, reason=reason, url=request.url or record.url)
        if self._shows_in_published(record):
            return record.moved(State.MERGED)
        if record.remote != self.destination or record.branch in self.branches.tips:
            # It went somewhere else, or before there was a forge to open a request on.
            return record.moved(State.QUEUED)
        return record.moved(State.DECLINED, reason="its branch was deleted")

    def _shows_in_published(self, record: Record) -> bool:
        """With the branch gone, a squash that a reviewer edited leaves no better sign than this."""
        published = self.published
        for change in record.changes:
            if change.replaces is None:
                if layout.fold(id_of(change.path)) in published.paths_by_id:
                    return True
            elif (entry := published.entry(change.path)) is None or entry.blob != change.replaces:
                return True
        return False


def _may_yet_get_a_reason(record: Record) -> bool:
    """People close a request first and explain afterwards."""
    age = datetime.now(UTC) - datetime.fromisoformat(record.changed_at)
    return not record.reason and age < _TIME_TO_EXPLAIN


def shelf_of(record: Record, directory: str) -> Shelf:
    files = {change.path: change.data for change in record.changes if change.data is not None}
    return LooseFiles(record.id, directory, files)


class _BranchFiles(Shelf):
    def __init__(self, board: Board, branch: str, tip: str) -> None:
        self.name = branch.removeprefix(board.branches.prefix)
        self.directory = board.published.directory
        self._board = board
        self._tip = tip

    @property
    def version(self) -> str:
        return self._tip

    def entries(self) -> Iterable[Entry]:
        source = self._board.source
        source.complete(self._tip)
        fork = self._board.branches.fork(self._tip)
        changes = source.repository.objects.diff(fork, self._tip, self.directory) if fork else ()
        return [change.new for change in changes if change.new]

    def read(self, entry: Entry) -> bytes:
        return read_capped(self._board.source.repository, entry.blob)
