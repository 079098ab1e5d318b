"""Cursor's rules, and the rule folders of Claude Code, Cline and Windsurf, which are alike."""

from collections.abc import Iterator
from pathlib import PurePath

from gitmem.importers import fields, instructions, rule_files
from gitmem.importers.items import Item
from gitmem.importers.page import Page

_FOLDERS = (".cursor/rules/", ".claude/rules/", ".windsurf/rules/", ".clinerules/")


def is_rules_file(path: PurePath) -> bool:
    """The older form: all of a project's rules in one file at its root."""
    return path.name.lower().endswith((".cursorrules", ".windsurfrules", ".clinerules"))


def accepts(page: Page) -> bool:
    return (
        page.file.path.suffix.lower() == ".mdc"
        or is_rules_file(page.file.path)
        or any(folder in page.file.name for folder in _FOLDERS)
        or bool(page.keys & {"globs", "alwaysapply"})
    )


def read(page: Page) -> Iterator[Item]:
    if is_rules_file(page.file.path):
        return instructions.read(page)
    raw = dict(page.front.values)
    # Windsurf's other triggers follow from the description and the globs.
    if fields.take(raw, "trigger").lower() == "always_on":
        raw["always"] = True
    return rule_files.read(page, raw)
