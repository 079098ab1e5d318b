from typing import TYPE_CHECKING

import click

from gitmem.cli import options, reports, terminal
from gitmem.errors import NetworkError

if TYPE_CHECKING:
    from gitmem.proposals.upkeep import Upkeep


@click.command("verify")
@click.option("--propose", is_flag=True, help="Open one proposal to retire what fails.")
@reports.style
@options.as_json
def command(propose: bool, style: str, as_json: bool) -> int:
    """Check assertions, evidence and expiry against the code."""
    report = options.memory().verify(propose=propose)
    reports.answer(report, style, as_json)
    if not propose:
        return 0 if report.ok else 1
    from gitmem.proposals.upkeep import Upkeep

    if isinstance(report, Upkeep) and not as_json:
        _conclude(report, on_a_runner=style == "github")
    # Findings are the work that was asked for. A weekly job must not fail on them.
    return 0


def _conclude(upkeep: "Upkeep", *, on_a_runner: bool) -> None:
    proposal = upkeep.proposal
    if proposal and upkeep.status == "queued" and on_a_runner:
        # A runner's outbox is thrown away with it, so no later sync would send this.
        hint = "allow Actions to create pull requests, or give the action a bot's token"
        raise NetworkError(f"the proposal could not be opened: {proposal.reason}", hint)
    terminal.labelled(upkeep.status, upkeep.hint, "green", err=False)
    if proposal:
        terminal.say(f"  {proposal.url or f'branch {proposal.branch}'}")
