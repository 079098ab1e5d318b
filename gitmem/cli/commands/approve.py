import click

from gitmem.cli import options, reviewing, terminal, views
from gitmem.errors import Conflict, UsageError


@click.command("approve")
@click.argument("proposal")
@click.option("--edit", is_flag=True, help="Edit its files first, in your editor.")
@click.option("-y", "--yes", is_flag=True, help="Do not ask. Needed without a terminal.")
@click.option("--commit", metavar="SHA", help="Merge only if the proposal is at this commit.")
@options.as_json
def command(proposal: str, edit: bool, yes: bool, commit: str | None, as_json: bool) -> int:
    """Check a proposal and merge it, under your own rights."""
    if not yes and (as_json or not terminal.is_interactive()):
        cause = "approving is for a person, and there is no terminal to ask one"
        raise UsageError(cause, "if you have reviewed it, add --yes")
    memory = options.memory()
    if yes and not edit:
        options.answer(memory.approve(proposal, commit=commit), as_json, views.decided)
        return 0
    review = memory.review(proposal)
    if commit not in (None, review.commit):
        raise Conflict("the proposal is not at that commit", "look at it again")
    if not as_json:
        reviewing.show(review)
    if not yes and not click.confirm("Edit and merge?" if edit else "Merge?"):
        return 1
    options.answer(reviewing.approve(memory, review, edit=edit), as_json, views.decided)
    return 0
