import click

from gitmem.cli import options, views


@click.command("disconnect")
@click.argument("client")
@options.as_json
def command(client: str, as_json: bool) -> None:
    """Undo `connect`.

    CLIENT is claude, codex, cursor, vscode or gemini.
    """
    options.answer(options.memory().disconnect(client), as_json, views.written)
