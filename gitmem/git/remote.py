"""Talking to a remote, through the git program and so with the user's own credentials."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from gitmem import environment
from gitmem.errors import AuthError, Conflict, GitError, GitmemError, NetworkError
from gitmem.git import process, urls
from gitmem.git.repository import Repository

# A transfer may be large, but it only starts once the remote has answered in time.
_TRANSFER_FACTOR = 10
_PUSH_FACTOR = 2
_FETCH = (
    *("fetch", "--quiet", "--no-tags", "--no-recurse-submodules", "--no-auto-gc"),
    # Leave the user's origin/main and FETCH_HEAD alone: --force-with-lease relies on them.
    *("--refmap=", "--no-write-fetch-head"),
)
_TOKEN_HELPER = '!f() { echo username=x-access-token; echo "password=$GITMEM_TOKEN"; }; f'
_SIGN_IN = re.compile(
    r"authentication failed|could not read (username|password)|permission denied \(|"
    r"returned error: 40[13]|permission to .* denied|host key verification",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Advertised:
    """What a remote says that it has."""

    default_branch: str | None
    refs: dict[str, str]


@dataclass(frozen=True)
class Remote:
    repository: Repository
    name: str
    url: str = field(repr=False)
    # Only for the host of the project's remote. Without one, git uses the user's credentials.
    token: Callable[[], str | None] | None = field(default=None, repr=False, compare=False)

    @cached_property
    def address(self) -> urls.Address:
        """As the user wrote it, unless that is a short name which `insteadOf` expands."""
        written = urls.parse(self.url)
        return written if "." in written.host or not self._transport.host else self._transport

    @cached_property
    def _transport(self) -> urls.Address:
        return urls.parse(self.repository.git("ls-remote", "--get-url", "--", self.name))

    def advertised(self) -> Advertised:
        patterns = ("HEAD", "refs/heads/*", "refs/gitmem/declined/*")
        listing = self._run("reach", ["ls-remote", "--symref", "--", self.name, *patterns]).text
        default, refs = None, {}
        for value, _, name in (line.partition("\t") for line in listing.splitlines()):
            if name == "HEAD" and value.startswith("ref: refs/heads/"):
                default = value.removeprefix("ref: refs/heads/")
            elif not value.startswith("ref: "):
                refs[name] = value
        return Advertised(default, refs)

    def fetch(self, refspecs: Sequence[str], *options: str) -> None:
        arguments = [*_FETCH, *options, "--stdin", "--", self.name]
        self._run("fetch from", arguments, "\n".join(refspecs), factor=_TRANSFER_FACTOR)

    def fetch_objects(self, object_ids: Sequence[str]) -> None:
        """What a partial clone left out, in one request."""
        arguments = ["-c", "fetch.negotiationAlgorithm=noop", *_FETCH, "--filter=blob:none"]
        arguments += ["--stdin", "--", self.name]
        self._run("fetch from", arguments, "\n".join(object_ids), factor=_TRANSFER_FACTOR)

    def push(self, ref: str, old: str, new: str, *, run_hooks: bool = True) -> None:
        """Move a ref, where "" is "no such ref". One that is no longer at `old` is left alone."""
        arguments = ["push", "--porcelain", "--no-follow-tags", "--recurse-submodules=no"]
        arguments += [f"--force-with-lease={ref}:{old}", *([] if run_hooks else ["--no-verify"])]
        self._run("push to", [*arguments, "--", self.name, f"{new}:{ref}"], factor=_PUSH_FACTOR)

    def _run(
        self, verb: str, arguments: Sequence[str], stdin: str = "", factor: int = 1
    ) -> process.Outcome:
        if environment.offline():
            raise NetworkError("GITMEM_OFFLINE is set", "unset it, then run: gitmem sync")
        limit = environment.time_limit() * factor
        token = self.token() if self.token and self._transport.is_http else None
        variables = process.with_settings(self._settings(token))
        try:
            outcome = process.run(
                self.repository.root,
                arguments,
                stdin=stdin.encode(),
                variables=variables | ({"GITMEM_TOKEN": token} if token else {}),
                time_limit=limit,
            )
        except process.TimedOut:
            cause = f"cannot {verb} {self.name}: no answer in {limit:g} seconds"
            raise NetworkError(cause, "try again, or allow more with GITMEM_TIMEOUT") from None
        if not outcome.ok:
            raise self._failure(verb, outcome, token)
        return outcome

    def _settings(self, token: str | None) -> list[tuple[str, str]]:
        off = (f"remote.{self.name}.mirror", f"remote.{self.name}.pruneTags")
        settings = [*((key, "false") for key in off), ("protocol.ext.allow", "never")]
        if token:
            # A helper is scoped to its host, so that not even a redirect takes the token away.
            helper = f"credential.{self._transport.web_root}.helper"
            settings += [(helper, ""), (helper, _TOKEN_HELPER)]
        return settings

    def _failure(self, verb: str, outcome: process.Outcome, token: str | None) -> GitmemError:
        refused = re.findall(r"^!\t.*\t(.*)$", outcome.text, re.MULTILINE)
        said = urls.without_credentials(" ".join([*refused[:1], outcome.cause]))
        said = said.replace(token, "[token]") if token else said
        cause = f"cannot {verb} {self.name}: {said}"
        if _SIGN_IN.search(said):
            return AuthError(cause, "check that git can sign in there, or set GITMEM_TOKEN")
        if re.search(r"stale info|already exists|cannot lock ref|failed to update ref", said):
            return Conflict(cause, "someone else changed it just now; try again")
        if refused or re.search(r"failed to push some refs|No space left|Permission denied", said):
            return GitError(cause, "mend what the message names, then run: gitmem sync")
        return NetworkError(cause, "check the remote's URL and the network")
