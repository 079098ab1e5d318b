"""Learnings that a change to the code makes untrue."""

import shlex
from collections.abc import Iterator, Sequence

from gitmem.checks import secrets
from gitmem.checks.changes import readable
from gitmem.findings import Finding, Rule, Severity
from gitmem.git.entries import Difference
from gitmem.model.learning import Learning, today
from gitmem.rules import assertions
from gitmem.sources.code import CommitCode
from gitmem.sources.snapshot import Snapshot


def findings(
    before: Snapshot,
    after: Snapshot,
    fork: str | None,
    outside: Sequence[Difference],
    edited: set[str],
) -> Iterator[Finding]:
    """`outside` is what the change does to the code, and `edited` the learnings that it touches."""
    changed = sorted(difference.path for difference in outside)
    touched = [
        (learning, assertion, paths)
        for learning in (_asserting(before, after, edited) if changed else ())
        for assertion in learning.assertions
        if not assertions.fault(assertion)
        and (paths := assertions.select(assertion.target, changed))
    ]
    if not touched:
        return
    old, new = (CommitCode(after.repository, c, after.directory) for c in (fork, after.commit))
    for learning, assertion, paths in touched:
        verdict = new.verdict(assertion)
        # What was false already is `verify`'s business, and not this author's.
        if verdict.holds is False and (held := old.verdict(assertion)).holds:
            culprit = verdict if verdict.path else held
            name = shlex.quote(learning.id)
            hint = f"gitmem update {name} --here ..., or: gitmem retire {name} --here --reason ..."
            cause = (
                f'this change breaks the learning {learning.id}, "{learning.summary}": it asserts'
                f" {assertion}, but {verdict.cause}. Mend it with: {hint}"
            )
            path, line = (culprit.path, verdict.line) if culprit.path in paths else (paths[0], 1)
            severity = Severity(before.config.broken_assertions)
            yield secrets.redacted(Finding(Rule.ASSERTION, cause, "", path, line, severity))


def _asserting(before: Snapshot, after: Snapshot, edited: set[str]) -> Iterator[Learning]:
    """The learnings with assertions that will be in force once the change is merged."""
    # Git finds the few files that have the key far faster than we could parse them all.
    search = (
        "grep",
        "-z",
        "-l",
        "-i",
        "-F",
        "assertions",
        str(before.commit),
        "--",
        before.directory,
    )
    listed = before.repository.attempt("--literal-pathspecs", *search).text.split("\0")
    for path in sorted({name.partition(":")[2] for name in listed if name} | edited):
        shelf = after if path in edited else before
        learning = readable(shelf, shelf.entry(path))
        if learning and learning.active and not learning.expired(today()):
            yield learning
