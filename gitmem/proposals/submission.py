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

    try:
        with Board.current(source) as board:
            courier = Courier(project, board)
            deliveries = [
                _deliver(courier, outbox, record, is_fresh=record.id in fresh)
                for record in progress.each("Sending", records)
            ]
            return deliveries, courier.company
    except Conflict as busy:
        kept = (outbox.get(source.name, record.id) or record for record in records)
        waiting = [replace(r, reason=busy.message) if r.state is State.QUEUED else r for r in kept]
        return [Delivery(record) for record in waiting], Company(project, source.name)


def _deliver(courier: Courier, outbox: Outbox, asked: Record, *, is_fresh: bool) -> Delivery:
    """`is_fresh` says that this call stored it. Of several that race, that one proposed it."""
    # The stored one has the dates and the origin of the first try.
    known = outbox.get(asked.source, asked.id) or asked
    # A merged addition is tried again, in case it was reverted. Sending finds out.
    is_done = known.state is State.MERGED and any(change.replaces for change in asked.changes)
    if not is_fresh and not is_done and _starts_over(known, asked):
        # Only the fetch has shown that it ended.
        return courier.send(outbox.put(asked))
    if known.state is State.QUEUED:
        delivery = courier.send(known)
        # One that waits with no reason is a rival's, unless it is the rest of a killed import.
        is_rivals = not (is_fresh or known.reason or known.action == "import")
        return replace(delivery, is_new=False) if is_rivals else delivery
    # Another process may have sent it while we waited for the lock.
    is_new = is_fresh and known.state is State.OPEN and not known.joined
    return replace(courier.confirm(known), is_new=is_new)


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
