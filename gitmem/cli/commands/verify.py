from __future__ import annotations

from typing import TYPE_CHECKING

import click

from gitmem.cli import options, terminal, views

if TYPE_CHECKING:
    from gitmem.checks.report import Report
    from gitmem.proposals.upkeep import Upkeep


@click.command("verify")
@click.option("--propose", is_flag=True, help="Open one proposal to retire what fails.")
@options.as_json
def command(propose: bool, as_json: bool) -> int:
    """Check assertions, evidence and expiry against the code."""
    result = options.memory().verify(propose=propose)
    options.answer(result, as_json, _show)
    # With --propose, findings are the work that was asked for. A weekly job must not fail on them.
    return 0 if result.ok or propose else 1


def _show(result: Report | Upkeep) -> None:
    from gitmem.proposals.upkeep import Upkeep

    views.report(result)
    if isinstance(result, Upkeep) and (proposal := result.proposal):
        where = proposal.reason or proposal.url or proposal.branch
        terminal.labelled(result.status, f"{proposal.title} ({where})", "green", err=False)
