from __future__ import annotations

from typing import TYPE_CHECKING

import click

from gitmem.cli import options, terminal, views
from gitmem.model.wording import counted

if TYPE_CHECKING:
    from gitmem.importers.importing import Imported


@click.command("import")
@click.argument("paths", nargs=-1, type=click.Path(readable=False))
@click.option("--scope", help="project, user, or a source's name.")
@click.option("--dry-run", is_flag=True, help="Show what would be proposed, and stop.")
@options.as_json
def command(paths: tuple[str, ...], scope: str | None, dry_run: bool, as_json: bool) -> int:
    """Propose many learnings at once.

    A bad record is reported and the rest go on. The exit code is 1 if all were refused.
    """
    result = options.memory().import_(paths, scope=scope, dry_run=dry_run)
    options.answer(result, as_json, _show)
    return 1 if result.status == "refused" else 0


def _show(result: Imported) -> None:
    if result.planned:
        rows = ((it.source, it.path, it.summary) for it in result.planned)
        terminal.table(("from", "to", "summary"), rows)
    for it in result.refused:
        terminal.labelled("refused", f"{it.source}: {it.message}", "red")
        if it.hint:
            terminal.labelled("hint", it.hint, "cyan")
    if result.proposals:
        views.proposals(result.proposals)
    counts = f"{counted(result.imported, 'learning')}, {counted(result.duplicates, 'duplicate')}"
    terminal.say(f"{result.status}: {counts}, {len(result.refused)} refused")
