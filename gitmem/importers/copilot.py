"""Copilot's path instructions: NAME.instructions.md, with globs under applyTo."""

from collections.abc import Iterator

from gitmem.importers import rule_files
from gitmem.importers.items import Item
from gitmem.importers.page import Page


def accepts(page: Page) -> bool:
    return page.file.name.lower().endswith(".instructions.md") or "applyto" in page.keys


def read(page: Page) -> Iterator[Item]:
    return rule_files.read(page, page.front.values)
