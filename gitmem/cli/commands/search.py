from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from gitmem.cli import options, terminal

if TYPE_CHECKING:
    from gitmem.recall.results import Recall


@click.command("search")
@click.argument("query")
@options.filters
@click.option("--limit", type=int, default=10, show_default=True, help="Most learnings.")
@options.as_json
def command(query: str, as_json: bool, **choices: Any) -> None:
    """List the best matches in order, with no threshold."""
    options.answer(options.memory().search(query, **choices), as_json, _show)


def _show(result: Recall) -> None:
    if not result.learnings:
        return terminal.say("Nothing matches.", err=True)
    rows = ((f"{it.score:.2f}", it.name, it.summary) for it in result.learnings)
    return terminal.table(("score", "id", "summary"), rows)
