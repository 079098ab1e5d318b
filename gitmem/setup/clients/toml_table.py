"""Our table among the user's own in a TOML file."""

import re
import tomllib
from dataclasses import dataclass
from typing import Any

from gitmem.setup.clients.files import Edited, Found, kept_entry, unreadable

_BLANK_OR_COMMENT = r"[ \t]*(?:#.*|\r)?\n"
_SETTING = r"[ \t]*[^\s#\[].*\n?"


@dataclass(frozen=True)
class TomlTable:
    """One table, `[section.name]`, which goes at the end."""

    path: str
    section: str
    name: str
    values: dict[str, Any]
    is_wanted = True

    def found_in(self, text: str | None) -> Found:
        had = {"file": text == "", "table": self.is_wired(text)}
        return {name: "" for name, was_there in had.items() if was_there}

    def is_wired(self, text: str | None) -> bool:
        return self._split(text or "")[0] is not None

    def wired(self, text: str | None, found: Found) -> Edited:
        text = text or ""
        ours, _ = self._split(text)
        if ours is not None:
            return Edited(text, () if ours == self.values else (kept_entry(self.path),))
        longer = text + self._block(text, first=not text)
        if not _is_toml(longer):
            raise unreadable(self.path, f"{self.section} must not be an inline table")
        return Edited(longer)

    def unwired(self, text: str | None, found: Found) -> Edited:
        if text is None or "table" in found or not self.is_wired(text):
            return Edited(text)
        block = self._block(text, first=False)
        rest = text.removesuffix(block) if text.endswith(block) else self._cut(text)
        if not _is_toml(rest) or self._split(rest) != (None, self._split(text)[1]):
            return Edited(text, (kept_entry(self.path),))
        return Edited(rest if rest or "file" in found else None)

    def _cut(self, text: str) -> str:
        """By lines, since tomlkit would also take the comment that heads the next table."""
        header = rf"\[{self.section}\.{self.name}(?:\..+)?\].*\n?"
        table = rf"^(?:\r?\n)?{header}(?:(?:{_BLANK_OR_COMMENT})*{_SETTING})*"
        rest = re.sub(table, "", text, flags=re.MULTILINE)
        return rest.lstrip("\r\n") if re.match(header, text) else rest

    def _split(self, text: str) -> tuple[Any, dict[str, Any]]:
        """Our table or None, and all other settings."""
        try:
            settings = tomllib.loads(text.removeprefix("\ufeff"))
        except tomllib.TOMLDecodeError as error:
            place = re.search(r"\(at .*\)", str(error))
            raise unreadable(self.path, f"not valid TOML {place[0] if place else ''}") from None
        section = settings.setdefault(self.section, {})
        if not isinstance(section, dict):
            raise unreadable(self.path, f"{self.section} must be a table")
        return section.pop(self.name, None), settings

    def _block(self, text: str, *, first: bool) -> str:
        import tomlkit

        block = f"[{self.section}.{self.name}]\n{tomlkit.dumps(self.values)}"
        return (block if first else "\n" + block).replace("\n", "\r\n" if "\r\n" in text else "\n")


def _is_toml(text: str) -> bool:
    try:
        tomllib.loads(text.removeprefix("\ufeff"))
    except tomllib.TOMLDecodeError:
        return False
    return True
