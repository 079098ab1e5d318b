import click

from gitmem.cli import options, views


@click.command("check")
@click.option("--base", metavar="REV", help="Check the commits since REV, by REV's policy.")
@click.option("--head", metavar="REV", help="The last of those commits. Default: HEAD.")
@click.option(
    "--format",
    "style",
    type=click.Choice(["text", "github"]),
    default="text",
    help="github writes annotations and a job summary.",
)
@options.as_json
def command(base: str | None, head: str | None, style: str, as_json: bool) -> int:
    """Run the CI check: schema, secrets, hidden text, paths, references.

    With no --base it checks the directory in the work tree.
    """
    from gitmem.cli import github_report

    report = options.memory().check(base=base, head=head)
    options.answer(report, as_json, github_report.write if style == "github" else views.report)
    return 0 if report.ok else 1
