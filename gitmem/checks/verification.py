"""`verify`: each learning's assertions, evidence and expiry, against the code."""

import re
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress

from gitmem.checks.report import Report
from gitmem.errors import GitmemError, Refused
from gitmem.findings import Finding, Rule, Severity
from gitmem.git.entries import blob_id
from gitmem.model import layout
from gitmem.model.learning import Assertion, Learning, today
from gitmem.model.wording import counted
from gitmem.recall import catalog
from gitmem.recall.index import Index
from gitmem.rules.assertions import Code
from gitmem.sources import code
from gitmem.sources.project import Project
from gitmem.sources.shelf import PROJECT, Shelf

# Evidence that is plainly a file: src/app.py, src/app.py:12 or docs/guide.md#setup.
_FILE = re.compile(
    r"(?:\./)?((?:[\w.@-]+/)*[\w@-][\w.@-]*\.[A-Za-z]\w{0,7})(?::[\d-]+|::\S+|#\S*)?"
)
_HOST = re.compile(r"[\w.-]+\.(?:com|org|net|io|dev)(?:/|$)")


def verify(project: Project) -> Report:
    """The work tree's learnings against the work tree's code, as CI and an author see them."""
    folder = project.work_tree()
    # A sparse checkout, or a branch from before the first learning, has none of its own.
    shelf: Shelf = folder if folder.paths_by_id else project.own.snapshot
    learnings, found = _learnings(project, shelf)
    learnings = [learning for learning in learnings if learning.active]
    found += against(learnings, code.of_work_tree(project.repository, folder.directory))
    asserted = counted(sum(len(learning.assertions) for learning in learnings), "assertion")
    examined = f"{asserted} of {counted(len(learnings), 'active learning')}, against the work tree"
    return Report.of(found, len(learnings), examined)


def against(learnings: Iterable[Learning], files: Code) -> Iterator[Finding]:
    for learning in learnings:
        path = learning.path
        mend = f"gitmem update {learning.id} ..., or: gitmem retire {learning.id} --reason ..."
        if learning.expired(today()):
            yield Finding(
                Rule.EXPIRED, f"it expired on {learning.expires}", mend, path, 1, Severity.WARNING
            )
            continue
        for assertion in learning.assertions:
            verdict = files.verdict(assertion)
            if not verdict.holds:
                yield Finding(
                    Rule.ASSERTION, f"it asserts {assertion}, but {verdict.cause}", mend, path
                )
        for item in learning.evidence:
            if (named := file_named(item)) and not files.has(named):
                cause = f"its evidence {named} is gone"
                yield Finding(Rule.REFERENCE, cause, mend, path, 1, Severity.WARNING)


def require_true(project: Project, assertions: Collection[Assertion]) -> None:
    """A learning that is false where it was found would be stale from its first day."""
    if not assertions or project.repository.work_tree is None:
        return
    files = code.of_work_tree(project.repository, project.config.directory)
    for assertion in assertions:
        if not (verdict := files.verdict(assertion)).holds:
            cause = f"the assertion {assertion} does not hold in this work tree: {verdict.cause}"
            raise Refused(Finding(Rule.ASSERTION, cause, "correct its pattern or its target"))


def file_named(evidence: str) -> str | None:
    found = _FILE.fullmatch(evidence.strip())
    return found[1] if found and not _HOST.match(found[1]) else None


def _learnings(project: Project, shelf: Shelf) -> tuple[list[Learning], list[Finding]]:
    """A file that is the same as the published one is taken from the index, already parsed."""
    entries = [
        entry for path, entry in shelf.files.items() if entry.is_file and layout.is_learning(path)
    ]
    contents = {entry.path: shelf.read(entry) for entry in entries}

    def indexed(index: Index) -> dict[str, Learning]:
        rows = index.rows("SELECT doc, path, blob FROM files WHERE shelf = ?", PROJECT)
        same = [
            doc
            for doc, path, blob in rows
            if path in contents and blob.endswith(blob_id(contents[path]))
        ]
        return {learning.path: learning for learning in index.learnings(same).values()}

    learnings: dict[str, Learning] = {}
    with suppress(GitmemError):
        learnings = catalog.consult(project, indexed)
    unreadable: list[Finding] = []
    for path in sorted(contents.keys() - learnings.keys()):
        from gitmem.model.reading import read_learning

        try:
            learnings[path] = read_learning(contents[path], path, shelf.directory)
        except Refused as refusal:
            unreadable += refusal.findings
    return list(learnings.values()), unreadable
