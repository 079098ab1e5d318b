import click

from gitmem.cli import options, views


@click.command("decline")
@click.argument("proposal")
@click.option("--reason", default="", help="What an agent is told if it proposes this again.")
@options.as_json
def command(proposal: str, reason: str, as_json: bool) -> None:
    """Close a proposal without merging it."""
    options.answer(options.memory().decline(proposal, reason), as_json, views.decided)
