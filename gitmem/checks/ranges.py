"""The commits that `check --base` is about, and what kind of change they are."""

import os
from dataclasses import dataclass
from typing import Self

from gitmem.config import Config
from gitmem.errors import GitError, NotFound
from gitmem.git.entries import Commit
from gitmem.git.repository import Repository
from gitmem.model import trailers
from gitmem.sources.source import Source


@dataclass(frozen=True)
class Range:
    source: Source
    base: str
    head: str
    # Where the two part, if they share any history.
    fork: str | None
    # The oldest first.
    commits: tuple[Commit, ...]

    @classmethod
    def between(cls, source: Source, base: str, head: str) -> Self:
        repository = source.repository
        base, head = repository.require(base, "--base"), repository.require(head, "--head")
        if is_cut_short(repository, base, head):
            cause = "this shallow clone lacks some of the commits between the base and the head"
            raise GitError(cause, "fetch more history: git fetch --unshallow")
        source.complete(base)
        source.complete(head)
        commits = tuple(map(repository.objects.commit, _listed(repository, base, head)))
        return cls(source, base, head, repository.merge_base(base, head), commits)

    def is_published(self, policy: Config) -> bool:
        """After the merge a range holds many people's work, and the rules for one proposal end."""
        if _event() == "push" and not _branch_in_ci().startswith(policy.branch_prefix):
            return True
        return self._reached(self.head)

    def is_proposal(self, policy: Config) -> bool:
        """By its branch, or by its first commit: CI checks out a head without a name."""
        if _event() == "merge_group":
            return False
        refs = self.source.repository.refs(f"--points-at={self.head}", "refs/heads", "refs/remotes")
        names = [_branch_in_ci(), *map(_branch_of, refs)]
        if any(name.startswith(policy.branch_prefix) for name in names):
            return True
        first = self.commits[0] if self.commits else None
        return bool(first and trailers.proposals_in(first.message) and not self._reached(first.id))

    def _reached(self, commit: str) -> bool:
        """Whether the commit is on the published branch."""
        try:
            published = self.source.tip.commit
        except (GitError, NotFound):
            return False
        return published is not None and self.source.repository.is_ancestor(commit, published)


def is_cut_short(repository: Repository, base: str, head: str) -> bool:
    """Whether a shallow clone hides commits of the range, and with them perhaps a secret."""
    shallow = repository.common_dir / "shallow"
    if not shallow.exists():
        return False
    if repository.merge_base(base, head) is None:
        return True
    # Git takes a commit at the edge for a first one, but its object still names its parents.
    edge = set(shallow.read_text().split()) & set(_listed(repository, base, head))
    parents = (parent for commit in edge for parent in repository.objects.commit(commit).parents)
    return not all(repository.is_ancestor(parent, base) for parent in parents)


def _listed(repository: Repository, base: str, head: str) -> list[str]:
    return repository.git("rev-list", "--reverse", "--topo-order", head, f"^{base}").split()


def _event() -> str:
    return os.environ.get("GITHUB_EVENT_NAME", "")


def _branch_in_ci() -> str:
    return os.environ.get("GITHUB_HEAD_REF") or os.environ.get("GITHUB_REF_NAME", "")


def _branch_of(ref: str) -> str:
    return ref.split("/", 3 if ref.startswith("refs/remotes/") else 2)[-1]
