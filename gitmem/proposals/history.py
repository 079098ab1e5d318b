"""`log`: who proposed, changed and approved a learning."""

from contextlib import suppress
from dataclasses import dataclass

from gitmem.checks.changes import readable
from gitmem.errors import GitmemError, UsageError
from gitmem.forges.protocol import Approval
from gitmem.git.entries import Commit
from gitmem.model import trailers
from gitmem.model.learning import Learning
from gitmem.proposals.board import Board
from gitmem.recall import catalog
from gitmem.sources.project import Project
from gitmem.sources.shelf import USER
from gitmem.sources.snapshot import Snapshot


@dataclass(frozen=True)
class Event:
    commit: str
    at: str
    # "proposed" for the commit that added it; then "changed", "retired", "superseded" or "deleted".
    action: str
    author: str
    # From the forge, or else whoever made the merge or the squash. None if it was pushed directly.
    approver: str | None
    url: str | None


@dataclass(frozen=True)
class Log:
    id: str
    # Newest first.
    events: tuple[Event, ...]
    warnings: tuple[str, ...]


def log(project: Project, name: str, *, ask_forge: bool = True) -> Log:
    learning = catalog.find(project, name)
    if learning.source == USER:
        raise UsageError("a personal learning has no review, and so no history")
    board = Board(project.source(learning.source))
    published, repository = board.published, board.source.repository
    # By name and not by path, so that a move to another role keeps its past.
    pattern = "".join(
        f"\\{char}" if char in "*?[\\" else char for char in learning.path.rpartition("/")[2]
    )
    files = ("--", f":(glob){published.directory}/**/{pattern}")

    def touching(*revisions: str) -> list[Commit]:
        return [
            repository.objects.commit(it)
            for it in repository.git("rev-list", *revisions, *files).split()
        ]

    events, warnings = [], list[str]()
    for landing in touching("--first-parent", str(published.commit)):
        is_merge = len(landing.parents) > 1
        was_reviewed = (
            is_merge
            or landing.committer != landing.author
            or trailers.proposals_in(landing.message)
        )
        approval = Approval(None, None)
        if was_reviewed:
            approval = Approval(landing.author if is_merge else landing.committer, None)
        try:
            approval = (ask_forge and not warnings and board.forge.approval(landing.id)) or approval
        except GitmemError as error:
            warnings.append(f"approvers are as git has them, since {error.message}")
        brought = touching("--no-merges", landing.id, f"^{landing.parents[0]}") if is_merge else []
        for commit in brought or [landing]:
            action = _action(published, commit, learning.id)
            events.append(
                Event(commit.id, commit.at, action, commit.author, approval.approver, approval.url)
            )
    return Log(learning.id, tuple(events), tuple(warnings))


def _action(published: Snapshot, commit: Commit, learning_id: str) -> str:
    def version(commit_id: str | None) -> Learning | None:
        shelf = Snapshot(published.name, published.repository, commit_id, published.config)
        with suppress(GitmemError):
            return readable(shelf, shelf.files[shelf.find(learning_id).path])
        return None

    old, new = version(next(iter(commit.parents), None)), version(commit.id)
    if old is None or new is None:
        return "proposed" if new else "deleted"
    return new.status if old.active and not new.active else "changed"
