import os
import textwrap
from contextlib import nullcontext
from pathlib import Path

import click

from gitmem.cli import options, terminal

# These describe the user's own project, and would point the scratch clones at it.
_NOT_INHERITED = ("REMOTE", "PUSH_REMOTE", "BRANCH", "PUBLISHED", "FORGE", "API_URL", "TOKEN")


@click.command("demo")
@click.option("--keep", is_flag=True, help="Keep the scratch repositories, to look around.")
@options.as_json
def command(keep: bool, as_json: bool) -> None:
    """Run the whole loop, for real, in a scratch repository."""
    import tempfile

    from gitmem import demo

    for name in _NOT_INHERITED:
        os.environ.pop(f"GITMEM_{name}", None)
    prefix = "gitmem-demo-"
    scratch = (
        nullcontext(tempfile.mkdtemp(prefix=prefix))
        if keep
        else tempfile.TemporaryDirectory(prefix=prefix)
    )
    with scratch as folder:
        steps = demo.steps(Path(folder))
        if as_json:
            kept = folder if keep else None
            return terminal.say_json({"status": "ok", "steps": list(steps), "folder": kept})
        for number, step in enumerate(steps, 1):
            terminal.say(f"{number}. {step.who[0].upper()}{step.who[1:]} {step.story}", bold=True)
            terminal.say(f"   $ {step.command}", fg="cyan")
            terminal.say(textwrap.indent(step.output, "   ") + "\n")
    last = f"The clones are in {folder}" if keep else "In your own repository, run: gitmem init"
    return terminal.say(last)
