"""Writes the reference tables of docs/ from the commands and the schemas.

Usage: python -m scripts.reference
"""

import inspect
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

import click

from gitmem.cli import app, fields
from gitmem.model import schema
from gitmem.model.learning import FIELDS, ORIGIN_FIELDS

DOCS = Path(__file__).parent.parent / "docs"
_GENERATED = re.compile(r"(<!-- generated: (\w+) -->\n).*?(<!-- end -->)", re.DOTALL)


def commands(context: click.Context | None = None) -> Iterator[click.Context]:
    """Every command that can be run, in the order of `--help`."""
    context = context or click.Context(app.gitmem, info_name="gitmem")
    if not isinstance(group := context.command, click.Group):
        yield context
        return
    for name in group.list_commands(context):
        if command := group.get_command(context, name):
            yield from commands(click.Context(command, context, name))


def pages() -> dict[Path, str]:
    """Each page that has a generated part, as it should be."""
    parts = {
        "commands": "\n\n".join(map(_command, commands())),
        "fields": _fields("Field", FIELDS),
        "origin": _fields("Key", ORIGIN_FIELDS),
        "settings": _fields("Key", schema.load("config")["properties"]),
    }
    texts = {page: page.read_text(encoding="utf-8") for page in sorted(DOCS.glob("*.md"))}
    return {
        page: _GENERATED.sub(lambda found: f"{found[1]}{parts[found[2]]}\n{found[3]}", text)
        for page, text in texts.items()
        if _GENERATED.search(text)
    }


def _command(context: click.Context) -> str:
    command = context.command
    arguments = [piece for piece in command.collect_usage_pieces(context) if piece != "[OPTIONS]"]
    options = [it for it in command.params if isinstance(it, click.Option) and it.name != "as_json"]
    takes_fields = fields.FLAT.keys() <= {option.name for option in options}
    records = (
        option.get_help_record(context)
        for option in options
        if not (takes_fields and option.name in fields.FLAT)
    )
    rows = [(f"`{flag}`", text.replace("  [", " [")) for flag, text in filter(None, records)]
    rows += [("`--FIELD VALUE`", "Any [field](format.md#fields), with dashes.")] * takes_fields
    blocks = [
        f"### {' '.join([context.command_path, *arguments])}",
        inspect.cleandoc(command.help or "").replace("\b\n", ""),
        _table(("Option", "Meaning"), rows) if rows else "",
    ]
    return "\n\n".join(filter(None, blocks))


def _fields(heading: str, properties: Mapping[str, schema.Schema]) -> str:
    def values(field: schema.Schema) -> str:
        if schema.kind(field) == "object":
            return "a map"
        default = field.get("default")
        shown = "" if default in (None, "", []) else f"; default `{str(default).lower()}`"
        return schema.expectation(field) + shown

    rows = ((f"`{name}`", values(it), it["description"]) for name, it in properties.items())
    return _table((heading, "Values", "Meaning"), rows)


def _table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = (headings, ["---"] * len(headings), *rows)
    escaped = ([cell.replace("|", "\\|") for cell in line] for line in lines)
    return "\n".join(f"| {' | '.join(cells)} |" for cells in escaped)


if __name__ == "__main__":
    for file, content in pages().items():
        file.write_text(content, encoding="utf-8", newline="\n")
