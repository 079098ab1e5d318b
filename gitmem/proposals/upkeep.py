"""`verify --propose`: one proposal to retire what is expired or broken. A person decides."""

from dataclasses import dataclass

from gitmem.checks import neighbours, verification
from gitmem.checks.changes import refuse_unless_sound
from gitmem.errors import GitmemError
from gitmem.findings import Finding, Rule, Severity
from gitmem.git.entries import blob_id
from gitmem.model import trailers
from gitmem.model.learning import Learning, today
from gitmem.model.wording import counted
from gitmem.proposals import drafting
from gitmem.proposals.board import Board
from gitmem.proposals.courier import Courier
from gitmem.proposals.drafting import Draft
from gitmem.proposals.inputs import Given
from gitmem.proposals.results import Proposal
from gitmem.recall import catalog, utility
from gitmem.recall.filters import Filters
from gitmem.rules.assertions import Code
from gitmem.sources.code import CommitCode
from gitmem.sources.project import Project
from gitmem.sources.shelf import PROJECT
from gitmem.sources.snapshot import Snapshot
from gitmem.state.outbox import State

_ACTION = "upkeep"
_MOST_FILES = 250
# Three half-lives.
_DECAYED = 0.125


@dataclass(frozen=True)
class Upkeep:
    ok: bool
    checked: int
    findings: tuple[Finding, ...]
    examined: str
    # "proposed", "queued", "waiting" (an earlier one is open), "declined", or "clean".
    status: str
    proposal: Proposal | None


def propose(project: Project) -> Upkeep:
    """On the published commit, so that nobody's unfinished work can retire a learning."""
    with Board.current(project.own) as board:
        published = board.published
        everything = Filters(source=PROJECT, any_environment=True, expired=True)
        learnings = catalog.listing(project, everything).learnings
        files = CommitCode(project.repository, published.commit, published.directory)
        to_judge = [*_decayed(learnings), *neighbours.findings(neighbours.among(learnings))]
        findings = (*verification.against(learnings, files), *to_judge)
        due = {it.path: why for it in learnings if not it.protected and (why := _ground(it, files))}
        status, proposal = _send(project, board, due, to_judge)
    examined = f"{counted(len(learnings), 'active learning')}, against the published commit"
    ok = not any(finding.blocks for finding in findings)
    return Upkeep(ok, len(learnings), findings, examined, status, proposal)


def _send(
    project: Project, board: Board, due: dict[str, str], to_judge: list[Finding]
) -> tuple[str, Proposal | None]:
    published, prefix = board.published, board.branches.prefix
    for branch, request in board.open.items():
        if branch.startswith(f"{prefix}{_ACTION}-") and not board.trouble:
            return "waiting", Proposal.of_request(request, prefix, PROJECT)
    drafts = [draft for path, why in due.items() if (draft := _retirement(published, path, why))]
    if not drafts:
        return "clean", None
    # Unless it is known what was declined, nothing is proposed.
    board.require_reachable()
    declined = _declined(board)
    drafts = [draft for draft in drafts if _mark(draft) not in declined][:_MOST_FILES]
    if not drafts:
        return "declined", None
    notes = {
        "To retire": [f"{draft.learning.id}: {draft.learning.reason}" for draft in drafts],
        "Left as they are, for you to judge": [str(finding) for finding in to_judge],
    }
    subject = f"retire {counted(len(drafts), 'learning')}"
    record = drafting.record_of(
        drafting.combined(_ACTION, drafts), PROJECT, published.config, subject, notes
    )
    for stale in board.outbox.records(PROJECT, State.QUEUED):
        if stale.action == _ACTION:
            board.outbox.remove(stale)
    sent = Courier(project, board).send(board.outbox.put(record)).record
    return "proposed" if sent.state is State.OPEN else sent.state.value, Proposal.of_record(sent)


def _ground(learning: Learning, files: Code) -> str:
    if learning.expired(today()):
        return f"It expired on {learning.expires}"
    broken = (it for it in learning.assertions if files.verdict(it).holds is False)
    return next((f"Its assertion of type {it.type} no longer holds" for it in broken), "")


def _retirement(published: Snapshot, path: str, why: str) -> Draft | None:
    """A file that would fail the check is left for a person to mend."""
    try:
        draft = drafting.edit(
            published, published.find(path), Given({"status": "retired", "reason": why}, [])
        )
        refuse_unless_sound(published, draft.files, published.config)
    except GitmemError:
        return None
    return draft


def _mark(draft: Draft) -> str:
    return blob_id(draft.replaced[draft.learning.path])


def _declined(board: Board) -> set[str]:
    """The blobs whose retirement a person has declined. An edit makes a learning due again."""
    found = {
        change.replaces or ""
        for record in board.outbox.records(PROJECT, State.DECLINED)
        if record.action == _ACTION
        for change in record.changes
    }
    for request in board.forge.requests(finished=True):
        if request.state is State.DECLINED and request.branch.startswith(
            f"{board.branches.prefix}{_ACTION}-"
        ):
            found.update(trailers.replaced_in(board.forge.messages(request)).values())
    return found


def _decayed(learnings: tuple[Learning, ...]) -> list[Finding]:
    return [
        Finding(
            Rule.EXPIRED,
            f"this {it.type} has decayed: last touched on {it.updated or it.created}",
            "confirm or retire it",
            it.path,
            1,
            Severity.NOTICE,
        )
        for it in learnings
        if not it.protected and utility.freshness(it, today()) < _DECAYED
    ]
