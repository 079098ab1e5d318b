"""What GitHub's and Gitea's pull requests have in common."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any, ClassVar
from urllib.parse import quote

from gitmem.errors import AuthError, Conflict, GitmemError, NotFound
from gitmem.forges import credentials
from gitmem.forges.branches import Branches
from gitmem.forges.hosts import Host
from gitmem.forges.http import Api, Forbidden
from gitmem.forges.protocol import Approval, Request
from gitmem.git.remote import Remote
from gitmem.state.outbox import State

Json = dict[str, Any]
LABEL = "gitmem"
# A request closed under this title was taken back, and says nothing about the learning.
_WITHDRAWN = "Withdrawn: "
_TITLE_LIMIT = 250


class Hosted(ABC):
    name: str
    # The query that asks for the largest page.
    page_size: ClassVar[dict[str, int]]

    def __init__(self, branches: Branches, host: Host, remote: Remote) -> None:
        self._branches = branches
        self._host = host
        self._remote = remote
        self._path = f"/repos/{quote(remote.address.repository)}"

    @abstractmethod
    def _connect(self, token: str) -> Api: ...

    @abstractmethod
    def _pulls_from(self, branch: str) -> Iterable[Json]:
        """At least every pull request from this branch, open or closed."""

    @abstractmethod
    def _closer(self, request: Request) -> str | None: ...

    @abstractmethod
    def _pull_of(self, commit: str) -> Json | None: ...

    def requests(self, *, finished: bool = False) -> list[Request]:
        pulls = self._pages("/pulls", state="all" if finished else "open")
        return list(self._latest_by_branch(pulls).values())

    def latest(self, branch: str) -> Request | None:
        return self._latest_by_branch(self._pulls_from(branch)).get(branch)

    def open(self, branch: str, title: str, body: str, reviewers: Sequence[str] = ()) -> Request:
        head = (
            branch if self._head_repository == self._full_name else f"{self._head_owner}:{branch}"
        )
        asked = {
            "title": title[:_TITLE_LIMIT],
            "body": body,
            "head": head,
            "base": self._branches.base,
        }
        try:
            pull = self._api.send("POST", f"{self._path}/pulls", asked, repeatable=True)
        except Conflict:
            # Another clone was quicker, or our first try arrived and only its answer was lost.
            if (request := self.latest(branch)) and request.state is State.OPEN:
                return request
            raise
        request = self._request(pull)
        self._decorate(request, reviewers)
        return request

    def describe(self, request: Request, title: str, body: str) -> None:
        self._change(request, title=title[:_TITLE_LIMIT], body=body)

    def decline(self, request: Request, reason: str) -> None:
        if reason:
            self._api.send(
                "POST", f"{self._path}/issues/{request.number}/comments", {"body": reason}
            )
        self._change(request, state="closed")

    def withdraw(self, request: Request) -> None:
        self._change(request, title=(_WITHDRAWN + request.title)[:_TITLE_LIMIT], state="closed")

    def reason(self, request: Request) -> str:
        closer = self._closer(request)
        comments = self._pages(f"/issues/{request.number}/comments") if closer else ()
        said = [
            comment.get("body") or ""
            for comment in comments
            if login(comment.get("user")) == closer
        ]
        return said[-1] if said else ""

    def messages(self, request: Request) -> str:
        commits = self._pages(f"/pulls/{request.number}/commits")
        return "\n".join(commit["commit"]["message"] for commit in commits)

    def approval(self, commit: str) -> Approval | None:
        try:
            pull = self._pull_of(commit)
        except (NotFound, Conflict):
            return None
        if pull is None:
            return None
        reviews = self._pages(f"/pulls/{pull['number']}/reviews")
        approvers = [
            login(review.get("user")) for review in reviews if review.get("state") == "APPROVED"
        ]
        if not approvers:
            approvers = [login(self._get(f"/pulls/{pull['number']}").get("merged_by"))]
        return Approval(approvers[-1], pull.get("html_url"))

    def user(self) -> str | None:
        # The tokens of Apps and of workflows belong to no user.
        with suppress(Forbidden):
            return login(self._api.get("/user"))
        return None

    @cached_property
    def _api(self) -> Api:
        token = credentials.for_api(self._branches.wiring, self._host)
        if token is None:
            ways = "set GITMEM_TOKEN" + (", or run: gh auth login" if self.name == "github" else "")
            raise AuthError(f"there is no token for {self._host.name}; {ways}", ways)
        return self._connect(token)

    def _get(self, path: str) -> Json:
        return dict(self._api.get(self._path + path) or {})

    def _pages(self, path: str, **query: object) -> Iterator[Json]:
        return self._api.pages(self._path + path, **query, **self.page_size)

    def _change(self, request: Request, **fields: str) -> None:
        self._api.send("PATCH", f"{self._path}/pulls/{request.number}", fields, repeatable=True)

    @cached_property
    def _about(self) -> Json:
        return self._get("")

    @property
    def _full_name(self) -> str:
        """Today's name of the repository, which the remote's URL may no longer have."""
        return str(self._about.get("full_name") or self._remote.address.repository).lower()

    @cached_property
    def _head_repository(self) -> str:
        pushed_to = (self._branches.wiring.push_remote or self._remote).address.repository
        if pushed_to == self._remote.address.repository:
            return self._full_name
        return str(self._api.get(f"/repos/{quote(pushed_to)}")["full_name"]).lower()

    @property
    def _head_owner(self) -> str:
        return self._head_repository.partition("/")[0]

    def _latest_by_branch(self, pulls: Iterable[Json]) -> dict[str, Request]:
        ours = (self._request(pull) for pull in pulls if self._is_ours(pull))
        in_order = sorted(ours, key=lambda request: (request.state is State.OPEN, request.number))
        return {request.branch: request for request in in_order}

    def _is_ours(self, pull: Json) -> bool:
        """A stranger's fork can neither decline a learning nor put text before an agent."""
        origin = (pull["head"].get("repo") or {}).get("full_name", "").lower()
        on_our_branch = self._branch_of(pull).startswith(self._branches.prefix)
        return on_our_branch and origin in (self._full_name, self._head_repository)

    def _branch_of(self, pull: Json) -> str:
        return str(pull["head"]["ref"])

    def _request(self, pull: Json) -> Request:
        title = pull.get("title") or ""
        if pull["state"] == "open":
            state = State.OPEN
        elif pull.get("merged_at") or pull.get("merged"):
            state = State.MERGED
        else:
            state = State.WITHDRAWN if title.startswith(_WITHDRAWN) else State.DECLINED
        return Request(
            self._branch_of(pull),
            state,
            title.removeprefix(_WITHDRAWN),
            commit=pull["head"].get("sha") or "",
            url=pull.get("html_url"),
            number=pull["number"],
            author=login(pull.get("user")) or "",
            opened_at=pull.get("created_at"),
            closed_at=pull.get("closed_at"),
        )

    def _decorate(self, request: Request, reviewers: Sequence[str]) -> None:
        """Best effort: a missing label or an unknown reviewer must not cost the proposal."""
        with suppress(GitmemError):
            self._api.send(
                "POST", f"{self._path}/issues/{request.number}/labels", {"labels": [LABEL]}
            )
        people = [name for name in reviewers if "/" not in name and name != request.author]
        teams = [name.partition("/")[2] for name in reviewers if "/" in name]
        if people or teams:
            with suppress(GitmemError):
                path = f"{self._path}/pulls/{request.number}/requested_reviewers"
                self._api.send("POST", path, {"reviewers": people, "team_reviewers": teams})


def login(user: Json | None) -> str | None:
    """A deleted account is `null`."""
    return user.get("login") if user else None
