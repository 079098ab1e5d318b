"""A person's side: looking at a proposal, then approving or declining it."""

import difflib
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace

from gitmem.checks import secrets
from gitmem.checks.changes import refuse_unless_sound
from gitmem.checks.commits import check_commits
from gitmem.checks.report import Report
from gitmem.errors import Conflict, GitmemError, NotFound, Refused, UsageError
from gitmem.forges.protocol import Request
from gitmem.git.entries import Entry
from gitmem.model import layout
from gitmem.model.encoding import decode, plain_newlines
from gitmem.proposals.board import Board
from gitmem.proposals.description import claimed
from gitmem.proposals.results import Decided, Proposal, unreviewed
from gitmem.recall.similar import Neighbour
from gitmem.rules import inert
from gitmem.rules.secrets import redact
from gitmem.sources.project import Project
from gitmem.sources.snapshot import Snapshot, read_capped
from gitmem.sources.source import Source
from gitmem.state.outbox import State


@dataclass(frozen=True)
class FileChange:
    path: str
    # None where the file does not exist. A secret in either is replaced by "[secret]".
    old: str | None
    new: str | None
    diff: str


@dataclass(frozen=True)
class Review:
    proposal: Proposal
    # What was shown. Give it to `approve`, which then merges this and nothing else.
    commit: str
    files: tuple[FileChange, ...]
    provenance: tuple[str, ...]
    check: Report
    similar: tuple[Neighbour, ...]


def review(project: Project, name: str) -> Review:
    with Board.current(_source_of(project, name)) as board:
        request, tip = _find(board, name)
        source, base = board.source, str(board.published.commit)
        repository = source.repository
        report = check_commits(source, base, tip, proposal=True)

        def text(entry: Entry | None) -> str | None:
            if entry is None or not entry.is_file:
                return entry and "(a link or a submodule)\n"
            source.complete_blobs([entry.blob])
            return redact(decode(read_capped(repository, entry.blob)).text)

        changes = repository.objects.diff(repository.merge_base(base, tip), tip)
        files = tuple(_file_change(it.path, text(it.old), text(it.new)) for it in changes)
        commits = map(
            repository.objects.commit,
            repository.git("rev-list", "--reverse", tip, f"^{base}").split(),
        )
        provenance = [f"{it.at[:10]} {it.author}: {it.subject} ({it.id[:8]})" for it in commits]
        origins = {
            claimed(it.new.origin)
            for it in report.changes
            if it.new and not it.old and it.new.origin
        }
        provenance += [f"claimed origin: {origin}" for origin in sorted(origins)[:5]]
        near = tuple(other for found in report.neighbours.values() for other in found)
        shown = tuple(unreviewed(redact(line)) for line in provenance)
        return Review(_proposal(board, request), tip, files, shown, report, near)


def approve(
    project: Project, name: str, commit: str | None = None, edits: Mapping[str, str] | None = None
) -> Decided:
    """`edits` gives the new text of files of the proposal. The check runs on the edited result."""
    with Board.current(_source_of(project, name)) as board:
        if done := _decided_already(board, name, State.MERGED):
            return done
        request, tip = _find(board, name)
        if commit not in (None, tip):
            raise Conflict("the proposal has changed since it was shown", "look at it again")
        source, base = board.source, str(board.published.commit)
        final = _edited(board, tip, edits) if edits else tip
        report = check_commits(source, base, final, proposal=True)
        if not report.ok:
            raise Refused(*(finding for finding in report.findings if finding.blocks))
        board.branches.move(request.branch, final)
        board.forge.merge(request, final)

        written: tuple[str, ...] = ()
        if source.wiring.remote is None and source.repository.checked_out(board.branches.base):
            fork = source.repository.merge_base(base, final)
            written = tuple(it.path for it in source.repository.objects.diff(fork, final))
        return replace(_finish(board, request, State.MERGED), files=written)


def decline(project: Project, name: str, reason: str = "") -> Decided:
    secrets.refuse_in({"reason": reason}, project.config)
    with Board.current(_source_of(project, name)) as board:
        if done := _decided_already(board, name, State.DECLINED):
            return done
        request, _ = _find(board, name)
        board.forge.decline(request, inert.plain(reason.strip()))
        return _finish(board, request, State.DECLINED, unreviewed(reason))


def _finish(board: Board, request: Request, state: State, reason: str = "") -> Decided:
    proposal = replace(_proposal(board, request), state=state, reason=reason)
    if record := board.outbox.get(board.source.name, proposal.id):
        board.outbox.put(record.moved(state, reason=reason))
    # The decision stands even if the tidying up fails. The next sync does that.
    with suppress(GitmemError):
        board.source.fetch()
        board.branches.move(request.branch, "")
    return Decided(state.value, proposal)


def _decided_already(board: Board, name: str, state: State) -> Decided | None:
    """A retry after a kill finds its work done."""
    board.require_reachable()
    prefix = board.branches.prefix
    branch = prefix + _bare(board, name)
    request = None if branch in board.open else board.forge.latest(branch)
    if request is None:
        return None
    if request.state is not state:
        raise Conflict(f"the proposal is {request.state} already")
    return Decided(state.value, _proposal(board, request))


def _edited(board: Board, tip: str, edits: Mapping[str, str]) -> str:
    repository, published = board.source.repository, board.published
    proposed = Snapshot(published.name, repository, tip, published.config)
    fork = repository.merge_base(str(published.commit), tip)
    editable = {
        it.path: it.new for it in repository.objects.diff(fork, tip, published.directory) if it.new
    }
    if not edits.keys() <= editable.keys():
        raise UsageError("only the learnings that the proposal adds or changes can be edited")
    files = {
        path: plain_newlines(text).encode(errors="surrogatepass")
        for path, text in edits.items()
        if plain_newlines(text) != decode(proposed.read(editable[path])).text
    }
    if not files:
        return tip
    refuse_unless_sound(proposed, files, published.config)
    return repository.commit(repository.objects.write_tree(tip, files), [tip], "Edit in review\n")


def _source_of(project: Project, name: str) -> Source:
    known = {source.name: source for source in project.sources}
    return known.get(name.partition(":")[0], project.own) if ":" in name else project.own


def _bare(board: Board, name: str) -> str:
    return name.removeprefix(f"{board.source.name}:").removeprefix(board.branches.prefix)


def _find(board: Board, name: str) -> tuple[Request, str]:
    """By a part of its id, by its branch, or by the number or the URL of its pull request."""
    board.require_reachable()
    wanted = _bare(board, name)
    requests = {branch.removeprefix(board.branches.prefix): it for branch, it in board.open.items()}
    numbered = (
        it
        for it in requests.values()
        if it.number and wanted.lstrip("#") in (str(it.number), it.url)
    )
    request = (
        next(numbered, None)
        or requests[layout.pick(wanted, requests, "open proposal", "see: gitmem proposals")]
    )
    if request.branch not in board.branches.tips:
        raise NotFound(
            "the proposal's branch is not on a remote of this clone", "review it on the forge"
        )
    return request, board.branches.tips[request.branch]


def _proposal(board: Board, request: Request) -> Proposal:
    return Proposal.of_request(request, board.branches.prefix, board.source.name)


def _file_change(path: str, old: str | None, new: str | None) -> FileChange:
    sides = [text.removesuffix("\n").split("\n") if text else [] for text in (old, new)]
    names = (
        f"a/{path}" if old is not None else "/dev/null",
        f"b/{path}" if new is not None else "/dev/null",
    )
    return FileChange(
        path, old, new, "\n".join(difflib.unified_diff(sides[0], sides[1], *names, lineterm=""))
    )
