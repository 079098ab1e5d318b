import click

from gitmem.cli import options, reviewing, terminal, views
from gitmem.errors import UsageError


@click.command("approve")
@click.argument("proposal")
@click.option("--edit", is_flag=True, help="Edit its files first, in git's editor.")
@click.option("-y", "--yes", is_flag=True, help="Do not ask. Needed without a terminal.")
@click.option("--commit", metavar="SHA", help="Merge only if the proposal is at this commit.")
@options.as_json
def command(proposal: str, edit: bool, yes: bool, commit: str | None, as_json: bool) -> int:
    """Check a proposal and merge it, under your own rights.

    PROPOSAL is a part of its id, the id of its learning, or its pull request's number or URL.
    """
    if not yes and (as_json or not terminal.is_interactive()):
        cause = "approving is for a person, and there is no terminal to ask one"
        raise UsageError(cause, "if you have reviewed it, add --yes")
    memory = options.memory()
    if yes and not edit:
        options.answer(memory.approve(proposal, commit=commit), as_json, views.decided)
        return 0

    review = memory.review(proposal, commit=commit)
    if not as_json:
        reviewing.show(review)
    decided = None
    if edit:
        decided = reviewing.edit_and_approve(memory, review, ask=not yes)
    elif review.check.ok and click.confirm("Merge?"):
        decided = memory.approve(review.proposal.name, commit=review.commit)
    if decided is None:
        terminal.say("Nothing was merged.", err=True)
        return 1
    options.answer(decided, as_json, views.decided)
    return 0
