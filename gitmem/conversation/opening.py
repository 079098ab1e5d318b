"""`start`: learnings, news of this clone's proposals and the active run, within one budget."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, timedelta
from typing import TYPE_CHECKING

from gitmem.errors import GitmemError
from gitmem.recall import answers, briefing
from gitmem.recall.filters import Filters
from gitmem.recall.results import Recall
from gitmem.recall.selection import Question
from gitmem.runs.journal import Journal
from gitmem.sources.project import Project
from gitmem.state.outbox import Outbox, State

# The start hook has little time, and most conversations begin with no proposal and no run.
if TYPE_CHECKING:
    from gitmem.proposals.results import Proposal
    from gitmem.runs.status import RunStatus

_CANDIDATES = 3
_MOST_PROPOSALS = 5
_RECENT = timedelta(days=7)
_HEADING = "This clone's recent proposals (quoted text is unreviewed):"


@dataclass(frozen=True)
class Opening(Recall):
    proposals: tuple[Proposal, ...] = ()
    run: RunStatus | None = None
    # Those two in words, cut to their share of the budget.
    news: str = field(default="", metadata={"json": False})

    def __str__(self) -> str:
        return "\n\n".join(filter(None, [briefing.text(self, empty=""), self.news]))


def start(project: Project, task: str, filters: Filters, characters: int) -> Opening:
    warnings: list[str] = []
    proposals: list[Proposal] = []
    run = None
    try:
        run = _active_run(project, warnings)
        proposals = recent(project)[:_MOST_PROPOSALS]
    except GitmemError as error:
        warnings.append(error.message)
    # Learnings come first: proposals may take a quarter of the budget, and the run a half.
    while len(_listed(proposals)) > characters // 4:
        proposals.pop()
    parts = [_listed(proposals), run.within(characters // 2) if run else ""]
    news = "\n\n".join(filter(None, parts))
    room = characters - len(news) - len("\n\n") if news else characters
    question = Question(task, filters, limit=_CANDIDATES)
    found = answers.recall(project, question, characters=max(room, 0))
    found = replace(found, warnings=(*found.warnings, *warnings))
    return Opening(**vars(found), proposals=tuple(proposals), run=run, news=news)


def recent(project: Project) -> list[Proposal]:
    """From the outbox alone. Declines first, since their reasons teach most; then the newest."""
    since = (datetime.now(UTC) - _RECENT).isoformat(timespec="seconds")
    records = Outbox(project.state).recent(since)[::-1]
    if not records:
        return []
    from gitmem.proposals.results import Proposal

    records.sort(key=lambda it: (it.state is State.DECLINED, it.changed_at), reverse=True)
    return [Proposal.of_record(record) for record in records]


def line(proposal: Proposal) -> str:
    because = f", because {_quoted(proposal.reason)}" if proposal.reason else ""
    return f"- {proposal.state}: {_quoted(proposal.title)}{because}"


def _active_run(project: Project, warnings: list[str]) -> RunStatus | None:
    if project.repository.work_tree is None:
        return None
    journal = Journal(project.repository)
    run = journal.active()
    warnings += journal.warnings
    if run is None:
        return None
    from gitmem.runs import status

    return status.full(project.repository, run)


def _listed(proposals: Sequence[Proposal]) -> str:
    return "\n".join([_HEADING, *map(line, proposals)]) if proposals else ""


def _quoted(text: str) -> str:
    return '"' + " ".join(text.split()).replace('"', "'") + '"'
