"""`check --base`: what a range of commits would publish, under the policy of its base."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import replace

from gitmem import config
from gitmem.checks import attention, breakage, neighbours, secrets
from gitmem.checks.changes import check_changes, readable
from gitmem.checks.report import Changed, Report
from gitmem.checks.work_tree import config_findings
from gitmem.errors import GitError, NotFound
from gitmem.findings import Finding, Rule
from gitmem.git.entries import Commit, Difference, Entry
from gitmem.model import layout, trailers
from gitmem.model.encoding import decode
from gitmem.model.wording import counted
from gitmem.sources.snapshot import Snapshot
from gitmem.sources.source import Source

_MOST_SCANNED_BYTES = 4 * 1024 * 1024


def check_commits(
    source: Source, base: str, head: str = "HEAD", *, proposal: bool = False
) -> Report:
    """`proposal` says that the range is one. Otherwise its branch and its commits tell."""
    repository = source.repository
    base_commit, tip = repository.require(base, "--base"), repository.require(head, "--head")
    fork = repository.merge_base(base_commit, tip)
    if fork is None and (repository.common_dir / "shallow").exists():
        cause = "this shallow clone lacks the commit where the base and the head part"
        raise GitError(cause, "fetch more history: git fetch --unshallow")
    source.complete(base_commit)
    source.complete(tip)
    before = Snapshot.at(source.name, repository, base_commit)
    policy = before.config
    after = Snapshot(source.name, repository, tip, policy)
    listing = repository.git("rev-list", "--reverse", "--topo-order", tip, f"^{base_commit}")
    commits = [repository.objects.commit(commit) for commit in listing.split()]

    for commit in commits:
        own = repository.objects.diff(next(iter(commit.parents), None), commit.id, policy.directory)
        source.complete_blobs(it.new.blob for it in own if it.new and it.new.is_file)
    differences = list(repository.objects.diff(fork, tip))
    inside = {d.path: d.new for d in differences if layout.inside(policy.directory, d.path)}
    outside = [d for d in differences if d.path not in inside]
    checked = check_changes(before, after, inside, policy)
    changes = [
        Changed(readable(before, before.entry(path)), checked.learnings.get(path))
        for path in inside
    ]
    changes = [change for change in changes if change.old or change.new]

    found = checked.findings + list(_secrets_in_history(after, commits, inside))
    if not _is_published(source, tip):
        found += _outdated(before, after, commits)
        if proposal or _is_proposal(after, head, commits):
            found += [_trespass(difference.path, policy.directory) for difference in outside]
    found += _policy_findings(after, outside)
    near = neighbours.of_changes(before, changes)
    found += [
        *neighbours.findings(near),
        *neighbours.findings(neighbours.among(list(checked.learnings.values()))),
    ]
    found += attention.findings(before, changes)
    found += breakage.findings(before, after, fork, outside, set(inside))

    count = sum(not layout.is_companion(path) for path in inside)
    examined = (
        f"{counted(count, 'changed file')} in {policy.directory}/ and "
        f"{counted(len(commits), 'commit')}, under the policy of {base_commit[:12]}"
    )
    return replace(Report.of(found, count, examined), changes=tuple(changes), neighbours=near)


def _secrets_in_history(
    head: Snapshot, commits: Sequence[Commit], final: dict[str, Entry | None]
) -> Iterator[Finding]:
    """A secret that a later commit took out stays reachable, so every version is scanned."""
    objects, policy = head.repository.objects, head.config
    seen = {entry.blob for entry in final.values() if entry}
    for commit in commits:
        # A merge brings only what differs from all of its parents.
        sides = [
            set(objects.diff(parent, commit.id, head.directory))
            for parent in commit.parents or [None]
        ]
        own = set.intersection(*({(d.path, d.new) for d in side} for side in sides))
        where = f" in commit {commit.id[:12]}"
        found: list[Finding] = []
        for path, entry in sorted(own, key=lambda item: item[0]):
            if entry is None or not entry.is_file:
                continue
            if path not in final:
                found += secrets.in_text(path, path, policy, f" in a file's name{where}")
            if entry.blob in seen:
                continue
            seen.add(entry.blob)
            if objects.size(entry.blob) > _MOST_SCANNED_BYTES:
                cause = f"the version{where} is larger than the 4 MiB limit of the secret scan"
                found.append(
                    Finding(Rule.SECRET, cause, "take it out of the branch's history", path)
                )
            else:
                found += secrets.in_text(decode(objects.read(entry.blob)).text, path, policy, where)
        if own:
            first = min(path for path, _ in own)
            in_message = secrets.in_text(
                commit.message, first, policy, f" in the message of{where[3:]}"
            )
            found += [replace(finding, line=1) for finding in in_message]
        yield from map(secrets.redacted, found)


def _outdated(before: Snapshot, after: Snapshot, commits: Sequence[Commit]) -> Iterator[Finding]:
    """Git can merge an update and a later supersession cleanly, and bury one of them."""
    for commit in commits:
        for path, blob in trailers.replaced_in(commit.message).items():
            published = before.entry(path)
            if published != after.entry(path) and (published is None or published.blob != blob):
                cause = "it has changed on the published branch since this proposal was made"
                hint = "close this proposal, run gitmem sync, and propose the change again"
                yield secrets.redacted(Finding(Rule.REFERENCE, cause, hint, path))


def _is_published(source: Source, tip: str) -> bool:
    """After the merge a range holds many people's work, and the rules for one proposal end."""
    if os.environ.get("GITHUB_EVENT_NAME") == "push" and not _branch_in_ci().startswith(
        Snapshot.at(source.name, source.repository, tip).config.branch_prefix
    ):
        return True
    try:
        published = source.tip.commit
    except (GitError, NotFound):
        return False
    return published is not None and source.repository.is_ancestor(tip, published)


def _is_proposal(after: Snapshot, head: str, commits: Sequence[Commit]) -> bool:
    if os.environ.get("GITHUB_EVENT_NAME") == "merge_group":
        return False
    points_here = f"--points-at={after.commit}"
    names = [
        head,
        _branch_in_ci(),
        *after.repository.refs(points_here, "refs/heads", "refs/remotes"),
    ]
    if any(f"/{after.config.branch_prefix}" in _without_remote(name) for name in names):
        return True
    return bool(commits) and bool(trailers.proposals_in(commits[0].message))


def _branch_in_ci() -> str:
    return os.environ.get("GITHUB_HEAD_REF") or os.environ.get("GITHUB_REF_NAME", "")


def _without_remote(ref: str) -> str:
    """A remote may be called gitmem, too."""
    return "/" + (ref.split("/", 3)[-1] if ref.startswith("refs/remotes/") else ref)


def _trespass(path: str, directory: str) -> Finding:
    cause = f"a proposal may change nothing outside {directory}/"
    return secrets.redacted(
        Finding(Rule.PATH, cause, "move this to a pull request of its own", path)
    )


def _policy_findings(head: Snapshot, outside: Sequence[Difference]) -> Iterator[Finding]:
    for difference in outside:
        if difference.path == config.FILE:
            yield attention.changed_policy(config.FILE)
            if difference.new and difference.new.is_file:
                yield from config_findings(head.read(difference.new))[1]
