"""Pull requests and branch rules on GitHub."""

from collections.abc import Iterable
from typing import ClassVar
from urllib.parse import quote

from gitmem.errors import NotFound
from gitmem.forges.github.session import connect
from gitmem.forges.hosted import Hosted, Json, login
from gitmem.forges.http import Api, Forbidden
from gitmem.forges.protocol import Protection, Request

_MERGE_METHODS = {
    "allow_merge_commit": "merge",
    "allow_squash_merge": "squash",
    "allow_rebase_merge": "rebase",
}


class GitHub(Hosted):
    name = "github"
    page_size: ClassVar[dict[str, int]] = {"per_page": 100}

    def merge(self, request: Request, commit: str) -> None:
        allowed = [method for flag, method in _MERGE_METHODS.items() if self._about.get(flag, True)]
        if "required_linear_history" in (rule["type"] for rule in self._rules() or ()):
            allowed = [method for method in allowed if method != "merge"]
        asked = {"sha": commit, "merge_method": next(iter(allowed), "merge")}
        self._api.send("PUT", f"{self._path}/pulls/{request.number}/merge", asked)

    def protection(self) -> Protection:
        """Rulesets and classic protection add up, so either can require a thing."""
        sides = (self._from_rulesets(), self._from_classic_protection())
        checks = tuple(name for side in sides for name in side.checks or ())
        return Protection(
            review=_either(side.review for side in sides),
            checks=checks if checks or all(side.checks is not None for side in sides) else None,
            up_to_date=_either(side.up_to_date for side in sides),
            bypass=_both(side.bypass for side in sides if side.review),
        )

    def _connect(self, token: str) -> Api:
        return connect(self._host.api_url, token)

    def _pulls_from(self, branch: str) -> Iterable[Json]:
        owners = dict.fromkeys((self._head_owner, self._full_name.partition("/")[0]))
        for owner in owners:
            yield from self._pages("/pulls", state="all", head=f"{owner}:{branch}")

    def _closer(self, request: Request) -> str | None:
        return login(self._get(f"/issues/{request.number}").get("closed_by"))

    def _pull_of(self, commit: str) -> Json | None:
        pulls = self._pages(f"/commits/{commit}/pulls")
        return next((pull for pull in pulls if pull.get("merged_at")), None)

    def _rules(self) -> list[Json] | None:
        try:
            return list(self._pages(f"/rules/branches/{quote(self._branches.base)}"))
        except NotFound:
            return []
        except Forbidden as refusal:
            # A free plan's private repository can have no rules at all.
            return [] if "upgrade" in refusal.message.lower() else None

    def _from_rulesets(self) -> Protection:
        if (rules := self._rules()) is None:
            return Protection()
        reviews = [
            rule
            for rule in rules
            if rule["type"] == "pull_request"
            and rule.get("parameters", {}).get("required_approving_review_count")
        ]
        checks = [
            rule.get("parameters", {}) for rule in rules if rule["type"] == "required_status_checks"
        ]
        return Protection(
            review=bool(reviews),
            checks=tuple(
                c["context"] for rule in checks for c in rule.get("required_status_checks", ())
            ),
            up_to_date=any(rule.get("strict_required_status_checks_policy") for rule in checks)
            or any(rule["type"] == "merge_queue" for rule in rules),
            bypass=_both(self._can_bypass(rule) for rule in reviews),
        )

    def _can_bypass(self, rule: Json) -> bool | None:
        try:
            answer = self._get(f"/rulesets/{rule.get('ruleset_id')}").get("current_user_can_bypass")
        except (NotFound, Forbidden):
            return None
        return None if answer is None else bool(answer != "never")

    def _from_classic_protection(self) -> Protection:
        path = f"/branches/{quote(self._branches.base)}"
        branch = self._get(path)
        summary = branch.get("protection") or {}
        if not branch.get("protected") or summary.get("enabled") is False:
            return Protection(False, (), False)
        try:
            rules = self._get(f"{path}/protection")
        except (NotFound, Forbidden):
            # Only an administrator may read the details.
            contexts = (summary.get("required_status_checks") or {}).get("contexts")
            return Protection(checks=None if contexts is None else tuple(contexts))
        status = rules.get("required_status_checks") or {}
        reviews = rules.get("required_pull_request_reviews") or {}
        is_admin = (self._about.get("permissions") or {}).get("admin", False)
        return Protection(
            review=bool(reviews.get("required_approving_review_count")),
            checks=tuple(status.get("contexts", ())),
            up_to_date=bool(status.get("strict")),
            bypass=is_admin and not (rules.get("enforce_admins") or {}).get("enabled"),
        )


def _either(answers: Iterable[bool | None]) -> bool | None:
    given = set(answers)
    return True if True in given else None if None in given else False


def _both(answers: Iterable[bool | None]) -> bool | None:
    given = set(answers)
    return False if False in given else None if None in given else True
