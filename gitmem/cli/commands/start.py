from typing import Any

import click

from gitmem.cli import options, terminal


@click.command("start")
@click.argument("task", default="")
@options.role
@options.env
@options.budget
@options.as_json
def command(task: str, as_json: bool, **choices: Any) -> None:
    """Begin a conversation: learnings, news of proposals, the active run.

    If the last sync is old, another starts in the background.
    """
    memory = options.memory()
    opening = memory.start(task, **choices)
    options.answer(opening, as_json, lambda it: terminal.say(str(it) or "No learning applies."))
    memory.refresh(eager=True)
