"""Whether a learning still holds: its assertions, its evidence and its expiry."""

from collections.abc import Iterable, Iterator, Mapping

from gitmem.checks.report import mending
from gitmem.findings import Finding, Rule, Severity
from gitmem.model.learning import Assertion, Learning, today
from gitmem.rules import evidence
from gitmem.rules.assertions import Code, Verdict


def in_force(learning: Learning) -> bool:
    return learning.active and not learning.expired(today())


def is_about_own_code(learning: Learning) -> bool:
    """One that a project proposed to its source names files that the source does not have."""
    return not learning.origin.get("repository")


def decidable(learnings: Iterable[Learning]) -> list[Assertion]:
    """The assertions that their own repository's code must bear out."""
    judged = (it for it in learnings if in_force(it) and is_about_own_code(it))
    return [assertion for learning in judged for assertion in learning.assertions]


def findings(
    learnings: Iterable[Learning], verdicts: Mapping[Assertion, Verdict], code: Code
) -> Iterator[Finding]:
    """Only a false assertion is an error: the calendar must not turn anyone's build red."""
    day = today()
    for learning in learnings:
        if learning.expired(day):
            yield _about(learning, Rule.EXPIRED, f"it expired on {learning.expires}")
        elif is_about_own_code(learning):
            for it in learning.assertions:
                if not (verdict := verdicts[it]).holds:
                    yield _about(learning, Rule.ASSERTION, f"it asserts {it}, but {verdict.cause}")
            for item in learning.evidence:
                if named := evidence.lost_file(item, code.has):
                    yield _about(learning, Rule.REFERENCE, f"its evidence {named} is gone")


def _about(learning: Learning, rule: Rule, cause: str) -> Finding:
    severity = Severity.ERROR if rule is Rule.ASSERTION else Severity.WARNING
    return Finding(rule, cause, mending(learning), learning.path, severity=severity)
