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
    for record in records:
        known = outbox.get(source.name, record.id)
        starts_over = known is not None and (
            known.state in (State.MERGED, State.WITHDRAWN)
            or (bool(record.again) and known.state is not State.OPEN)
        )
        outbox.put(record, overwrite=starts_over)

    def kept(record: Record) -> Record:
        """With the dates and origin of the first try, or afresh if that was declined just now."""
        known = outbox.get(source.name, record.id) or record
        return outbox.put(record) if record.again and known.state is State.DECLINED else known

    try:
        with Board.current(source) as board:
            courier = Courier(project, board)
            deliveries = [
                courier.send(record) if record.state is State.QUEUED else courier.confirm(record)
                for record in map(kept, progress.each("Sending", records))
            ]
            return deliveries, courier.company
    except Conflict as busy:
        waiting = [
            replace(r, reason=busy.message) if r.state is State.QUEUED else r
            for r in map(kept, records)
        ]
        return [Delivery(record) for record in waiting], Company(project, source.name)
