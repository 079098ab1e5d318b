"""A proposal in front of a person: its diff, their editor, and their decision."""

from __future__ import annotations

from typing import TYPE_CHECKING

import click

from gitmem.cli import failures, terminal, views
from gitmem.errors import Refused

if TYPE_CHECKING:
    from gitmem.api import Memory
    from gitmem.proposals.results import Decided
    from gitmem.proposals.review import Review

_COLOURS = {"+": "green", "-": "red", "@": "cyan"}


def show(review: Review) -> None:
    proposal = review.proposal
    terminal.say(proposal.title, bold=True)
    for line in (proposal.url or f"branch {proposal.branch}", *review.provenance):
        terminal.say(f"  {line}", dim=True)
    for file in review.files:
        terminal.say()
        for line in file.diff.split("\n"):
            terminal.say(line, fg=_COLOURS.get(line[:1]))
    terminal.say()
    views.neighbours(review.similar)
    views.report(review.check)


def approve(memory: Memory, review: Review, *, edit: bool) -> Decided:
    """A refused edit goes back to the editor, so that what was typed is not lost."""
    name = review.proposal.name
    texts = {file.path: file.new for file in review.files if edit and file.new is not None}
    while True:
        texts = {path: _edited(text) for path, text in texts.items()}
        try:
            return memory.approve(name, commit=review.commit, edits=texts)
        except Refused as refusal:
            if not (texts and terminal.is_interactive()):
                raise
            failures.show(refusal)
            click.confirm("Edit again?", default=True, abort=True, err=True)


def _edited(text: str) -> str:
    import os

    edited = click.edit(
        text.encode(), editor=os.environ.get("GIT_EDITOR"), extension=".md", require_save=False
    )
    return text if edited is None else edited.decode(errors="surrogateescape")
