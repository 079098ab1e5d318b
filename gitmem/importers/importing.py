"""`import`: many learnings at once, in proposals that a reviewer can still open."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from gitmem import progress
from gitmem.checks import secrets
from gitmem.checks.changes import check_changes
from gitmem.errors import Refused, UsageError
from gitmem.findings import Finding, Rule
from gitmem.importers import reading
from gitmem.importers.items import Item
from gitmem.model import identity, layout
from gitmem.model.learning import Learning
from gitmem.model.wording import counted
from gitmem.proposals import drafting, inputs, origin, scopes
from gitmem.proposals.board import shelf_of
from gitmem.proposals.company import Company, is_generated
from gitmem.proposals.drafting import Draft
from gitmem.proposals.results import Proposal
from gitmem.proposals.scopes import Scope
from gitmem.proposals.submission import submit
from gitmem.rules import references
from gitmem.rules.secrets import redact
from gitmem.sources.project import Project
from gitmem.sources.shelf import LooseFiles
from gitmem.state.outbox import Outbox, State

# GitHub's diff view shows 300 files.
FILES_PER_PROPOSAL = 250


@dataclass(frozen=True)
class Rejected:
    source: str
    rule: str
    message: str
    hint: str


@dataclass(frozen=True)
class Planned:
    source: str
    path: str
    summary: str


@dataclass(frozen=True)
class Imported:
    # "proposed", "queued", "saved", "deduped" (nothing was new), "declined", "refused" (nothing
    # could be read), or "dry-run".
    status: str
    imported: int
    duplicates: int
    refused: tuple[Rejected, ...]
    proposals: tuple[Proposal, ...]
    warnings: tuple[str, ...]
    # With `dry_run`: what would be proposed.
    planned: tuple[Planned, ...] = ()


@dataclass
class _Tally:
    duplicates: int = 0
    refused: list[Rejected] = field(default_factory=list)
    # In order, and each once.
    warnings: dict[str, None] = field(default_factory=dict)

    def refuse(self, item: Item | Finding, finding: Finding) -> None:
        finding = secrets.redacted(replace(finding, path=item.path))
        self.refused.append(
            Rejected(f"{finding.path}:{item.line}", finding.rule, finding.message, finding.hint)
        )

    def result(self, status: str, imported: int, proposals: Iterable[Proposal] = ()) -> Imported:
        return Imported(
            status,
            imported,
            self.duplicates,
            tuple(self.refused),
            tuple(proposals),
            tuple(self.warnings),
        )


@dataclass(frozen=True)
class _Candidate:
    item: Item
    draft: Draft

    @property
    def learning(self) -> Learning:
        return self.draft.learning


def import_paths(
    project: Project, paths: Sequence[Path], scope_name: str | None = None, *, dry_run: bool = False
) -> Imported:
    if scope_name == scopes.AUTO:
        raise UsageError("an import goes to one place", "for example, --scope project")
    scope = scopes.named(project, scope_name or project.config.default_scope)
    tally = _Tally()
    candidates = list(
        _drafted(project, scope, list(reading.read(paths, project.repository.root)), tally)
    )
    candidates = _sound(scope, _new(project, scope, candidates, tally), tally)
    if dry_run:
        planned = (
            Planned(f"{it.item.path}:{it.item.line}", it.learning.path, it.learning.summary)
            for it in candidates
        )
        return replace(tally.result("dry-run", len(candidates)), planned=tuple(planned))
    if not candidates:
        return tally.result("refused" if tally.refused and not tally.duplicates else "deduped", 0)
    if scope.folder:
        scope.folder.write(drafting.combined("import", [it.draft for it in candidates]).files)
        return tally.result("saved", len(candidates))
    return _propose(project, scope, candidates, tally)


def _drafted(
    project: Project, scope: Scope, items: list[Item | Finding], tally: _Tally
) -> Iterator[_Candidate]:
    detected = {"origin": origin.detect(project.repository) | {"source_type": "tool"}}
    for item in progress.each("Reading", items):
        if isinstance(item, Finding):
            tally.refuse(item, item)
            continue
        try:
            given = inputs.read(item.values, scope.policy, item.path, item.line)
            if given.values.get("scope", scope.name) not in (scope.name, scopes.AUTO, ""):
                cause = f"its scope is not that of this import, which is {scope.name}"
                raise given.refusal(cause, "import it with --scope")
            learning = drafting.new_learning(given, scope.shelf.directory, detected)
        except Refused as refusal:
            tally.refuse(item, refusal.findings[0])
            continue
        ignored = [finding.message for finding in given.unknown]
        ignored += ["unknown key id"] * (given.values.get("id", learning.id) != learning.id)
        tally.warnings |= dict.fromkeys([*item.notes, *(f"{cause} (ignored)" for cause in ignored)])
        yield _Candidate(item, drafting.addition(learning))


def _new(
    project: Project, scope: Scope, candidates: list[_Candidate], tally: _Tally
) -> list[_Candidate]:
    own = Outbox(project.state).records(scope.name, State.OPEN)
    company = Company(
        project, scope.name, [shelf_of(record, scope.shelf.directory) for record in own]
    )
    learnings = [it.learning for it in candidates]
    known = company.published_twins(learnings).keys() | company.proposed_twins(learnings).keys()
    statements: dict[str, str] = {}
    new = []
    for candidate in candidates:
        learning = candidate.learning
        key, statement = (
            layout.fold(learning.id),
            identity.statement(learning.summary, learning.detail),
        )
        taken = key in statements or key in scope.shelf.paths_by_id
        if (
            learning.path in known
            or statements.get(key) == statement
            or (taken and is_generated(learning))
        ):
            tally.duplicates += 1
        elif taken:
            cause = f"another learning has the id {learning.id}"
            tally.refuse(
                candidate.item, Finding(Rule.PATH, cause, "change that one with gitmem update")
            )
        else:
            statements[key] = statement
            new.append(candidate)
    return new


def _sound(scope: Scope, candidates: list[_Candidate], tally: _Tally) -> list[_Candidate]:
    """Refusing one record can leave another's reference dangling, so those are checked again."""
    passed = {it.learning.path: it for it in candidates}
    policy = replace(scope.policy, directory=scope.shelf.directory)
    suspects = set(passed)
    while suspects:
        contents = {path: it.draft.files[path] or b"" for path, it in passed.items()}
        after = LooseFiles(scope.name, policy.directory, contents)
        checked = check_changes(scope.shelf, after, after.files, policy, only=suspects)
        faults = {path: found[0] for path, found in checked.by_path.items() if found}
        for path, finding in faults.items():
            tally.refuse(passed.pop(path).item, finding)
        suspects = {
            path for path, it in passed.items() if faults and references.named_by(it.learning)
        }
    return list(passed.values())


def _batches(candidates: Sequence[_Candidate]) -> Iterator[list[_Candidate]]:
    """Learnings that name each other travel together, or neither proposal could pass its check."""
    groups = {layout.fold(it.learning.id): [it] for it in candidates}
    for candidate in candidates:
        for _, name in references.named_by(candidate.learning):
            mine, theirs = groups[layout.fold(candidate.learning.id)], groups.get(layout.fold(name))
            if theirs is not None and theirs is not mine:
                mine += theirs
                groups |= {layout.fold(it.learning.id): mine for it in theirs}
    batch: list[_Candidate] = []
    for group in {id(group): group for group in groups.values()}.values():
        if batch and len(batch) + len(group) > FILES_PER_PROPOSAL:
            yield batch
            batch = []
        batch += group
    yield batch


def _propose(
    project: Project, scope: Scope, candidates: list[_Candidate], tally: _Tally
) -> Imported:
    assert scope.source is not None
    records = []
    # By role, so that each proposal goes to as few code owners as it can.
    for batch in _batches(sorted(candidates, key=lambda it: it.learning.path)):
        draft = drafting.combined("import", [it.draft for it in batch])
        notes = {"Imported from": sorted({redact(it.item.path) for it in batch})}
        records.append(
            drafting.record_of(
                draft, scope.name, scope.policy, counted(len(batch), "learning"), notes
            )
        )
    deliveries, _ = submit(project, scope.source, records)
    sent = [it.record for it in deliveries if it.is_new or it.record.state is State.QUEUED]
    declined = [it.record for it in deliveries if it.record.state is State.DECLINED]
    imported = sum(len(record.changes) for record in sent)
    tally.duplicates += len(candidates) - imported - sum(len(record.changes) for record in declined)
    waiting = [record.reason for record in sent if record.state is State.QUEUED]
    tally.warnings |= {
        f"queued on this machine until `gitmem sync` can send it: {why}": None for why in waiting
    }
    status = "queued" if waiting else "proposed" if sent else "declined" if declined else "deduped"
    return tally.result(status, imported, map(Proposal.of_record, sent + declined))
