"""A checked draft on its way: into the outbox first, and only then onto the network."""

from collections.abc import Sequence
from dataclasses import replace

from gitmem import progress
from gitmem.errors import Conflict
from gitmem.proposals.board import Board
from gitmem.proposals.company import Company
from gitmem.proposals.courier import Courier, Delivery
from gitmem.sources.project import Project
from gitmem.sources.source import Source
from gitmem.state.outbox import Outbox, Record, State


def submit(
    project: Project, source: Source, records: Sequence[Record]
) -> tuple[list[Delivery], Company]:
    """What became of each record, and what they now stand among."""
    outbox = Outbox(project.state)
    fresh = {record.id for record in records if _keep(outbox, record)}

    def kept(record: Record) -> Record:
        """With the dates and origin of the first try, or afresh if that has ended just now."""
        known = outbox.get(source.name, record.id) or record
        # A merged addition is tried again, in case it was reverted. Sending finds out.
        is_done = known.state is State.MERGED and any(it.replaces for it in record.changes)
        if record.id in fresh or is_done or not _starts_over(known, record):
            return known
        return outbox.put(record)

    def deliver(courier: Courier, record: Record) -> Delivery:
        if record.state is State.QUEUED:
            return courier.send(record)
        # A sync in the background may have sent it while we waited for the lock.
        is_new = record.id in fresh and record.state is State.OPEN and not record.joined
        return replace(courier.confirm(record), is_new=is_new)

    try:
        with Board.current(source) as board:
            courier = Courier(project, board)
            deliveries = [
                deliver(courier, record) for record in map(kept, progress.each("Sending", records))
            ]
            return deliveries, courier.company
    except Conflict as busy:
        waiting = [
            replace(r, reason=busy.message) if r.state is State.QUEUED else r
            for r in map(kept, records)
        ]
        return [Delivery(record) for record in waiting], Company(project, source.name)


def _keep(outbox: Outbox, record: Record) -> bool:
    """Store it, unless it is under way or declined already. True if it was stored."""
    if outbox.add(record):
        return True
    starts_over = _starts_over(outbox.get(record.source, record.id) or record, record)
    if starts_over:
        outbox.put(record)
    return starts_over


def _starts_over(known: Record, asked: Record) -> bool:
    if known.state in (State.MERGED, State.WITHDRAWN):
        return True
    return bool(asked.again) and known.state is not State.OPEN
