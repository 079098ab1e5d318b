import click

from gitmem.cli import options, views


@click.command("promote")
@click.argument("id")
@click.option("--scope", help="project, or a source's name.")
@options.again
@options.as_json
def command(id: str, scope: str | None, again: str, as_json: bool) -> None:
    """Propose a personal learning to the team."""
    options.answer(options.memory().promote(id, scope=scope, again=again), as_json, views.outcome)
