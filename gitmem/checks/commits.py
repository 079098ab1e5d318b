"""`check --base`: what a range of commits would publish, under the policy of its base."""

from collections.abc import Iterator
from dataclasses import replace

from gitmem import config
from gitmem.checks import attention, history, neighbours, secrets
from gitmem.checks.breakage import Breakage
from gitmem.checks.changes import check_changes, check_whole, readable
from gitmem.checks.ranges import Range
from gitmem.checks.report import Changed, Report
from gitmem.checks.work_tree import config_findings, linked_policy
from gitmem.config import Config
from gitmem.findings import Finding, Rule
from gitmem.model import layout, trailers
from gitmem.model.wording import counted
from gitmem.sources.snapshot import Snapshot
from gitmem.sources.source import Source


def check_commits(
    source: Source, base: str, head: str = "HEAD", *, proposal: bool = False
) -> Report:
    """`proposal` says that the range is one. Otherwise its branch and its commits tell."""
    span = Range.between(source, base, head)
    before = Snapshot.at(source.name, source.repository, span.base)
    policy = before.config
    after = Snapshot(source.name, source.repository, span.head, policy)
    differences = list(source.repository.objects.diff(span.fork, span.head))
    inside = {it.path: it.new for it in differences if layout.inside(policy.directory, it.path)}
    outside = [it for it in differences if it.path not in inside]

    checked = check_changes(before, after, inside, policy)
    pairs = ((readable(before, before.entry(p)), checked.learnings.get(p)) for p in inside)
    changes = tuple(Changed(old, new) for old, new in pairs if old or new)
    near = neighbours.of_changes(before, changes)

    breakage = Breakage(source, span.fork, after, outside)
    found = [
        *history.findings(span, policy, inside),
        *neighbours.findings(near),
        *neighbours.findings(neighbours.among(list(checked.learnings.values()))),
        *attention.findings(before, changes),
        *attention.of_attributes(after, differences),
        *breakage.findings(before, changes),
    ]
    if any(difference.path == config.FILE for difference in outside):
        found += _of_policy(span, before, after)
    if not span.is_published(policy):
        found += _outdated(span, before, after)
        if proposal or span.is_proposal(policy):
            found += [_trespass(difference.path, policy) for difference in outside]

    count = sum(not layout.is_companion(path) for path in inside)
    parts = [f"{counted(count, 'changed file')} in {policy.directory}/"]
    if breakage.evaluated:
        parts.append(f"{counted(len(breakage.evaluated), 'assertion')} on changed code")
    commits = counted(len(span.commits), "commit")
    examined = f"{', '.join(parts)} and {commits}, under the policy of {span.base[:12]}"
    findings = [*checked.findings, *map(secrets.redacted, found)]
    return Report.of(findings, count, examined, changes=changes, neighbours=near)


def _outdated(span: Range, before: Snapshot, after: Snapshot) -> Iterator[Finding]:
    """Git can merge an update and a later supersession cleanly, and bury one of them."""
    for commit in span.commits:
        for path, blob in trailers.replaced_in(commit.message).items():
            published = before.entry(path)
            if published != after.entry(path) and (published is None or published.blob != blob):
                cause = "it has changed on the published branch since this proposal was made"
                hint = "close this proposal, run gitmem sync, and propose the change again"
                yield Finding(Rule.REFERENCE, cause, hint, path)


def _trespass(path: str, policy: Config) -> Finding:
    cause = f"a proposal may change nothing outside {policy.directory}/"
    return Finding(Rule.PATH, cause, "move this to a pull request of its own", path)


def _of_policy(span: Range, before: Snapshot, after: Snapshot) -> Iterator[Finding]:
    """For a range that changes the configuration."""
    yield attention.changed_policy(config.FILE)
    entry = after.entry(config.FILE)
    if entry and not entry.is_file:
        yield linked_policy()
    proposed, faults = config_findings(after.read(entry) if entry and entry.is_file else b"")
    yield from faults
    if proposed.directory == after.directory:
        return
    # Whatever lies in the new directory is published by this change.
    policy = replace(after.config, directory=proposed.directory)
    moved = Snapshot(after.name, after.repository, after.commit, policy)
    span.source.complete_blobs(it.blob for it in moved.files.values() if it.is_file)
    checked = check_whole(moved, policy)
    yield from checked.findings
    yield from history.findings(span, policy, moved.files)
    known = {it.blob for it in before.files.values()}
    new = (it for path, it in checked.learnings.items() if moved.files[path].blob not in known)
    yield from attention.findings(before, [Changed(None, learning) for learning in new])
