"""A run as it is reported: with what has changed in the work tree since."""

from dataclasses import dataclass, replace

from gitmem.git.repository import Repository
from gitmem.model.wording import counted
from gitmem.runs import content
from gitmem.runs.run import Checkpoint, Receipt, Run

_MOST_FILES = 200
_MOST_NAMED = 10


@dataclass(frozen=True)
class RunStatus:
    # "active", "paused", "delivered", "abandoned", "blocked" (from `deliver`), or "none".
    status: str
    name: str | None = None
    phase: str | None = None
    last_checkpoint: Checkpoint | None = None
    objective: str = ""
    task_type: str | None = None
    checkpoints: int = 0
    artifacts: tuple[str, ...] = ()
    # Since the last checkpoint. The list is cut at 200, and the count is not.
    changed_files: tuple[str, ...] = ()
    changed_count: int = 0
    receipts: tuple[Receipt, ...] = ()
    # From `deliver`: its ground and a summary fit for a pull request, or what is missing.
    basis: str | None = None
    summary: str = ""
    missing: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()

    def __str__(self) -> str:
        if self.status == "none":
            return "No run. Start one with: gitmem run start NAME"
        if self.summary:
            return self.summary
        lines = [f"Run {self.name}: {self.status} ({self.task_type}, phase {self.phase})"]
        lines += [f"Objective: {_line(self.objective)}"] if self.objective else []
        if mark := self.last_checkpoint:
            lines.append(
                f"Last checkpoint, {mark.at[:16].replace('T', ' ')} UTC: {_line(mark.message)}"
            )
        lines += (
            [f"Artifacts: {_line(', '.join(self.artifacts[-_MOST_NAMED:]))}"]
            if self.artifacts
            else []
        )
        if self.changed_count:
            named = _line(", ".join(self.changed_files[:_MOST_NAMED]))
            more = ", ..." if self.changed_count > _MOST_NAMED else ""
            lines.append(f"{counted(self.changed_count, 'file')} changed since then: {named}{more}")
        lines += [f"Receipt: {_line(str(receipt))}" for receipt in self.receipts[-3:]]
        return "\n".join(lines + [f"Missing: {gap}" for gap in self.missing])


def brief(run: Run) -> RunStatus:
    """Without a look at the work tree."""
    last = run.checkpoints[-1] if run.checkpoints else None
    return RunStatus(
        *(run.status, run.name, run.phase, last, run.objective, run.task_type),
        checkpoints=len(run.checkpoints),
        artifacts=run.artifacts,
        basis=run.basis,
    )


def full(repository: Repository, run: Run) -> RunStatus:
    status = brief(run)
    if not (run.checkpoints or run.receipts):
        return status
    now = content.manifest(repository)
    changed: list[str] = []
    if mark := status.last_checkpoint:
        then = content.of_commit(repository, mark.head)
        then |= {
            path: state for state, _, path in (line.partition("\t") for line in mark.uncommitted)
        }
        changed = list(content.differences(then, now))
    fingerprint = content.fingerprint(now)
    receipts = tuple(replace(it, stale=it.fingerprint != fingerprint) for it in run.receipts)
    return replace(
        status,
        changed_files=tuple(changed[:_MOST_FILES]),
        changed_count=len(changed),
        receipts=receipts,
    )


def _line(text: str) -> str:
    flat = " ".join(text.split())
    return flat if len(flat) <= 600 else flat[:599] + "\N{HORIZONTAL ELLIPSIS}"
