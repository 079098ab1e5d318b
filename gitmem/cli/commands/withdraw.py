import click

from gitmem.cli import options, views


@click.command("withdraw")
@click.argument("proposal")
@options.as_json
def command(proposal: str, as_json: bool) -> None:
    """Take back one of this clone's proposals."""
    options.answer(options.memory().withdraw(proposal), as_json, views.decided)
