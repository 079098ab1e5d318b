"""`start`: learnings, news of this clone's proposals and the active run, within one budget."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta

from gitmem.errors import GitmemError
from gitmem.proposals.results import Proposal
from gitmem.recall import answers, briefing
from gitmem.recall.filters import Filters
from gitmem.recall.results import Recall
from gitmem.recall.selection import Question
from gitmem.runs import status
from gitmem.runs.journal import Journal
from gitmem.runs.status import RunStatus
from gitmem.sources.project import Project
from gitmem.state.outbox import Outbox, State

_CANDIDATES = 3
_MOST_PROPOSALS = 5
_RECENT = timedelta(days=7)
_NEWS = "This clone's recent proposals (quoted text is unreviewed):"


@dataclass(frozen=True)
class Opening(Recall):
    proposals: tuple[Proposal, ...] = ()
    run: RunStatus | None = None

    def __str__(self) -> str:
        parts = [briefing.text(self, empty=""), _news(self.proposals), str(self.run or "")]
        return "\n\n".join(filter(None, parts))


def start(project: Project, task: str, filters: Filters, characters: int) -> Opening:
    warnings: list[str] = []
    proposals: list[Proposal] = []
    run = None
    try:
        run = _active_run(project, warnings)
        proposals = list(_recent(project))
    except GitmemError as error:
        warnings.append(error.message)
    # News gives way to learnings: it may take a quarter of the budget.
    while len(_news(tuple(proposals))) > characters // 4:
        proposals.pop()
    spent = sum(len(part) + 2 for part in (_news(tuple(proposals)), str(run or "")) if part)
    question = Question(task, filters, limit=_CANDIDATES)
    found = answers.recall(project, question, characters=max(characters - spent, 0))
    found = replace(found, warnings=(*found.warnings, *warnings))
    return Opening(**vars(found), proposals=tuple(proposals), run=run)


def _active_run(project: Project, warnings: list[str]) -> RunStatus | None:
    if project.repository.work_tree is None:
        return None
    journal = Journal(project.repository)
    run = journal.active()
    warnings += journal.warnings
    return status.full(project.repository, run) if run else None


def _recent(project: Project) -> Iterator[Proposal]:
    """Declines first, since their reasons teach the most. Then the newest."""
    since = (datetime.now(UTC) - _RECENT).isoformat(timespec="seconds")
    records = Outbox(project.state).recent(since)[::-1]
    records.sort(key=lambda it: (it.state is State.DECLINED, it.changed_at), reverse=True)
    return map(Proposal.of_record, records[:_MOST_PROPOSALS])


def _news(proposals: tuple[Proposal, ...]) -> str:
    def line(proposal: Proposal) -> str:
        because = f", because {_quoted(proposal.reason)}" if proposal.reason else ""
        return f"- {proposal.state}: {_quoted(proposal.title)}{because}"

    return "\n".join([_NEWS, *map(line, proposals)]) if proposals else ""


def _quoted(text: str) -> str:
    return '"' + " ".join(text.split()).replace('"', "'") + '"'
