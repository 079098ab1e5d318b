"""The `gitmem` command: finds a subcommand, imports it only then, and sets the exit code."""

from collections.abc import Sequence
from importlib import import_module
from pathlib import Path

import click

from gitmem import progress
from gitmem.cli import failures, terminal
from gitmem.cli.arguments import with_text_last
from gitmem.version import __version__

# Each is the `command` of the module of that name under cli/commands/.
SECTIONS = {
    "Get started": ("demo", "init", "doctor"),
    "Recall": ("start", "recall", "search", "show", "list", "log", "export", "sync"),
    "Propose": ("learn", "update", "retire", "promote", "import", "proposals", "withdraw"),
    "Review": ("check", "verify", "review", "approve", "decline", "dashboard"),
    "Agents": ("connect", "disconnect", "mcp", "hook", "run"),
}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return [name for names in SECTIONS.values() for name in names]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        module = "import_" if cmd_name == "import" else cmd_name
        command: click.Command = import_module(f"gitmem.cli.commands.{module}").command
        return command

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if args[0] not in self.list_commands(ctx) and not ctx.resilient_parsing:
            raise failures.unknown_command(args[0], self.list_commands(ctx))
        name, command, rest = super().resolve_command(ctx, args)
        return name, command, with_text_last(command, rest) if command else rest

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, names in SECTIONS.items():
            commands = ((name, self.get_command(ctx, name)) for name in names)
            with formatter.section(title):
                formatter.write_dl(
                    [(name.ljust(10), it.get_short_help_str(80)) for name, it in commands if it]
                )


@click.group(
    "gitmem",
    cls=_Commands,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.option(
    "-C",
    "folders",
    multiple=True,
    metavar="DIR",
    type=click.Path(readable=False, path_type=Path),
    help="Run as if started in DIR.",
)
@click.version_option(__version__, message="gitmem %(version)s")
@click.pass_context
def gitmem(context: click.Context, folders: tuple[Path, ...]) -> None:
    """Team memory for coding agents, reviewed like code.

    An agent proposes a learning, CI checks it, a person merges it, and agents recall it.
    """
    context.obj = Path(*folders)


def run(arguments: Sequence[str]) -> int:
    terminal.prepare()
    try:
        with progress.reported_by(terminal.progress_bar):
            code = gitmem.main(list(arguments), prog_name="gitmem", standalone_mode=False)
        terminal.flush()
    except (Exception, KeyboardInterrupt) as error:
        flags = arguments[: arguments.index("--")] if "--" in arguments else arguments
        return failures.report(error, as_json="--json" in flags)
    return code if isinstance(code, int) else 0
