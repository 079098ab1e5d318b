"""What GitHub's two kinds of branch rules, rulesets and classic protection, come to."""

from collections.abc import Callable, Iterable, Sequence

from gitmem.forges.protocol import Protection
from gitmem.forges.pulls import Json

# A merge commit comes first, since it keeps who proposed and who edited.
_MERGE_METHODS = {
    "merge": "allow_merge_commit",
    "squash": "allow_squash_merge",
    "rebase": "allow_rebase_merge",
}


def of_rulesets(rules: Sequence[Json], can_bypass: Callable[[int], bool | None]) -> Protection:
    reviews = _parameters(rules, "pull_request")
    checks = _parameters(rules, "required_status_checks")
    demanding = [
        rule.get("ruleset_id", 0)
        for rule in rules
        if (rule.get("parameters") or {}).get("required_approving_review_count")
    ]
    return Protection(
        review=bool(demanding),
        checks=tuple(c["context"] for it in checks for c in it.get("required_status_checks", ())),
        up_to_date=any(it.get("strict_required_status_checks_policy") for it in checks)
        or bool(_parameters(rules, "merge_queue")),
        fresh_approval=any(
            it.get("dismiss_stale_reviews_on_push") or it.get("require_last_push_approval")
            for it in reviews
        ),
        bypass=_all(map(can_bypass, demanding)),
    )


def of_classic(protection: Json, *, is_admin: bool) -> Protection:
    status = protection.get("required_status_checks") or {}
    reviews = protection.get("required_pull_request_reviews") or {}
    named = [*status.get("contexts", ()), *(check["context"] for check in status.get("checks", ()))]
    return Protection(
        review=bool(reviews.get("required_approving_review_count")),
        checks=tuple(dict.fromkeys(named)),
        up_to_date=bool(status.get("strict")),
        fresh_approval=bool(
            reviews.get("dismiss_stale_reviews") or reviews.get("require_last_push_approval")
        ),
        bypass=is_admin and not (protection.get("enforce_admins") or {}).get("enabled"),
    )


def added_up(*sides: Protection) -> Protection:
    """Either kind can require a thing, and a token must get past both."""
    checks = tuple(name for side in sides for name in side.checks or ())
    return Protection(
        review=_any(side.review for side in sides),
        checks=checks if checks or all(side.checks is not None for side in sides) else None,
        up_to_date=_any(side.up_to_date for side in sides),
        fresh_approval=_any(side.fresh_approval for side in sides),
        bypass=_all(side.bypass for side in sides if side.review is not False),
    )


def merge_method(repository: Json, rules: Sequence[Json]) -> str:
    allowed = [method for method, flag in _MERGE_METHODS.items() if repository.get(flag, True)]
    if _parameters(rules, "required_linear_history"):
        allowed = [method for method in allowed if method != "merge"]
    for rule in _parameters(rules, "pull_request"):
        allowed = [it for it in allowed if it in rule.get("allowed_merge_methods", allowed)]
    return next(iter(allowed), "merge")


def _parameters(rules: Sequence[Json], kind: str) -> list[Json]:
    return [rule.get("parameters") or {} for rule in rules if rule.get("type") == kind]


def _any(answers: Iterable[bool | None]) -> bool | None:
    """Like `any`, where `None` is "not known"."""
    given = set(answers)
    return True if True in given else None if None in given else False


def _all(answers: Iterable[bool | None]) -> bool | None:
    given = set(answers)
    return False if False in given else None if None in given else True
