"""`verify`: each learning's assertions, evidence and expiry, against the code."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace

from gitmem.checks.report import Report, mending
from gitmem.errors import GitError, NotFound, Refused
from gitmem.findings import Finding, Rule, Severity
from gitmem.model import globs, layout
from gitmem.model.learning import Assertion, Learning, today
from gitmem.model.wording import counted
from gitmem.recall import catalog
from gitmem.recall.index import Index
from gitmem.recall.verdicts import Ledger
from gitmem.rules.assertions import Code, Verdict, Verdicts, after_change
from gitmem.sources.code import WorkTreeCode, touched_since
from gitmem.sources.folder import Folder
from gitmem.sources.project import Project
from gitmem.sources.shelf import PROJECT, Shelf
from gitmem.sources.snapshot import Snapshot

# Evidence that is plainly a file: src/app.py, src/app.py:12 or docs/guide.md#setup.
_FILE = re.compile(
    r"(?:\./)?((?:[\w.@-]+/)*[\w@-][\w.@-]*\.[A-Za-z]\w{0,7})(?::[\d-]+|::\S+|#\S*)?"
)
_HOST = re.compile(r"[\w.-]+\.(?:com|org|net|io|dev)(?:/|$)")


def verify(project: Project) -> Report:
    """The work tree's learnings against the work tree's code, as CI and an author see them.

    The index knows the published learnings and their verdicts, so only what differs is read.
    """
    repository, published = project.repository, _published(project)
    directory = published.directory
    whole = WorkTreeCode(repository, directory)
    if published.commit:
        with ThreadPoolExecutor() as meanwhile:
            scan = meanwhile.submit(touched_since, repository, published.commit)
            indexed, known = catalog.consult(project, lambda index: _recorded(index, published))
        touched = scan.result()
    else:
        touched, indexed, known = set(whole.paths), {}, {}

    unsettled = {path for path in touched if layout.inside(directory, path)}
    unsettled |= {path for path, learning in indexed.items() if learning is None}
    fresh, unreadable = _read(Folder(PROJECT, repository.root, directory, unsettled))
    settled = [it for path, it in indexed.items() if it and path not in unsettled]
    if not (fresh or unreadable or settled):
        # A branch from before the first learning has none of its own.
        settled = list(filter(None, indexed.values()))
    settled, fresh = ([it for it in them if it.active] for them in (settled, fresh))

    asserted = [assertion for it in (*settled, *fresh) for assertion in it.assertions]
    earlier = {assertion: known[assertion] for assertion in asserted if assertion in known}
    verdicts = after_change(earlier, touched, WorkTreeCode(repository, directory, touched), whole)
    verdicts |= whole.verdicts(set(asserted) - verdicts.keys())

    found = [*against(settled, verdicts, whole)]
    found += _redacted([*against(fresh, verdicts, whole), *unreadable])
    count = len(settled) + len(fresh)
    examined = f"{counted(len(asserted), 'assertion')} of {counted(count, 'active learning')}"
    located = (_on_its_line(finding, whole) for finding in found)
    return Report.of(located, count, f"{examined}, against the work tree")


def against(
    learnings: Iterable[Learning], verdicts: Mapping[Assertion, Verdict], files: Code
) -> Iterator[Finding]:
    """Only a false assertion is an error: the calendar must not turn anyone's build red."""
    day = today()
    for learning in learnings:
        if learning.expired(day):
            yield _about(learning, Rule.EXPIRED, f"it expired on {learning.expires}")
            continue
        for assertion in learning.assertions:
            if not (verdict := verdicts[assertion]).holds:
                yield _about(
                    learning, Rule.ASSERTION, f"it asserts {assertion}, but {verdict.cause}"
                )
        for item in learning.evidence:
            if (named := file_named(item)) and not files.has(named):
                yield _about(learning, Rule.REFERENCE, f"its evidence {named} is gone")


def require_true(project: Project, assertions: Collection[Assertion]) -> None:
    """A learning that is false where it was found would be stale from its first day."""
    if not assertions or project.repository.work_tree is None:
        return
    verdicts = WorkTreeCode(project.repository, project.config.directory).verdicts(assertions)
    for assertion in assertions:
        if not (verdict := verdicts[assertion]).holds:
            cause = f"the assertion {assertion} does not hold in this work tree: {verdict.cause}"
            hint = "correct it: a pattern is a regular expression, a target a glob from the root"
            raise Refused(Finding(Rule.ASSERTION, cause, hint))


def file_named(evidence: str) -> str | None:
    found = _FILE.fullmatch(evidence.strip())
    if not found or _HOST.match(found[1]) or globs.leaves_repository(found[1]):
        return None
    return found[1]


def _published(project: Project) -> Snapshot:
    with suppress(GitError, NotFound):
        if project.own.snapshot.commit:
            return project.own.snapshot
    from gitmem.checks.work_tree import own_policy

    return Snapshot(PROJECT, project.repository, None, own_policy(project)[0])


def _recorded(index: Index, published: Snapshot) -> tuple[dict[str, Learning | None], Verdicts]:
    """The published learnings by path, with `None` for an unreadable file; and their verdicts."""
    paths = dict(index.rows("SELECT doc, path FROM files WHERE shelf = ?", PROJECT))
    learnings = index.learnings(paths)
    ledger, verdicts = Ledger(index, published), {}
    # A partial clone lacks the published code, but has the work tree's.
    with suppress(GitError):
        verdicts = ledger.verdicts(
            a for it in learnings.values() if it.active for a in it.assertions
        )
        ledger.save()
    return {path: learnings.get(doc) for doc, path in paths.items()}, verdicts


def _read(shelf: Shelf) -> tuple[list[Learning], list[Finding]]:
    learnings: list[Learning] = []
    unreadable: list[Finding] = []
    for path in (path for paths in shelf.paths_by_id.values() for path in paths):
        from gitmem.model.reading import read_learning

        try:
            learnings.append(read_learning(shelf.read(shelf.files[path]), path, shelf.directory))
        except Refused as refusal:
            unreadable += refusal.findings
    return learnings, unreadable


def _redacted(findings: list[Finding]) -> list[Finding]:
    """For files that are not published, and so may never have met the secret scan."""
    if not findings:
        return []
    from gitmem.checks.secrets import redacted

    return list(map(redacted, findings))


def _about(learning: Learning, rule: Rule, cause: str) -> Finding:
    severity = Severity.ERROR if rule is Rule.ASSERTION else Severity.WARNING
    return Finding(rule, cause, mending(learning), learning.path, severity=severity)


def _on_its_line(finding: Finding, files: Code) -> Finding:
    keys = {Rule.ASSERTION: b"assertions", Rule.EXPIRED: b"expires", Rule.REFERENCE: b"evidence"}
    if finding.rule not in keys:
        return finding
    before, key, _ = files.read(finding.path).partition(b"\n%b:" % keys[finding.rule])
    return replace(finding, line=before.count(b"\n") + 2) if key else finding
