"""The kinds of file that wire a client, each as a pair of pure functions over its text.

A text of None is a file that does not exist.
"""

import re
import tomllib
from collections.abc import MutableMapping
from dataclasses import dataclass
from typing import Any, Protocol

from gitmem.errors import Conflict
from gitmem.model.identity import digest

# What was there before `connect` and would otherwise be taken for ours: an empty file, an empty
# list, a rule that the user had written too. It holds none of the user's settings.
Found = dict[str, str]


@dataclass(frozen=True)
class Edited:
    text: str | None
    warnings: tuple[str, ...] = ()


class File(Protocol):
    @property
    def path(self) -> str: ...

    def found_in(self, text: str | None) -> Found: ...

    def is_wired(self, text: str | None) -> bool: ...

    def wired(self, text: str | None, found: Found) -> Edited: ...

    def unwired(self, text: str | None, found: Found) -> Edited: ...


def unreadable(path: str, cause: str) -> Conflict:
    return Conflict(f"{path}: {cause}", "mend that file and run this again; nothing was written")


def kept_entry(path: str) -> str:
    return f"{path} has an entry for gitmem that differs from the usual one; it stays as it is"


_STAMP = "# Written by `gitmem connect` ({}). Once edited, it is left alone.\n"
_STAMPED = re.compile(r"^# Written by `gitmem connect` \((\w+)\).*\n", re.MULTILINE)


@dataclass(frozen=True)
class OwnFile:
    """All of it is ours. A hash in it tells an older version from one that a person edited."""

    path: str
    content: str

    def found_in(self, text: str | None) -> Found:
        return {}

    def is_wired(self, text: str | None) -> bool:
        return bool(text and _STAMPED.search(text))

    def wired(self, text: str | None, found: Found) -> Edited:
        if text is None:
            return Edited(self._stamped())
        if (current := _unedited(text)) is None:
            return self._left(text)
        return Edited(text if current == self.content else self._stamped())

    def unwired(self, text: str | None, found: Found) -> Edited:
        return Edited(None) if text is None or _unedited(text) else self._left(text)

    def _stamped(self) -> str:
        # In Markdown it goes inside the front matter, where it costs the agent no context.
        fence = "---\n" if self.content.startswith("---\n") else ""
        return fence + _STAMP.format(digest(self.content)) + self.content.removeprefix(fence)

    def _left(self, text: str) -> Edited:
        return Edited(text, (f"{self.path} is not as gitmem wrote it, so it stays as it is",))


def _unedited(text: str) -> str | None:
    """The content without its stamp, if the stamp still fits. Git may have changed line ends."""
    text = text.replace("\r\n", "\n")
    content, stamp = _STAMPED.sub("", text, count=1), _STAMPED.search(text)
    return content if stamp and stamp[1] == digest(content) else None


@dataclass(frozen=True)
class TomlTable:
    """One table, `[section.name]`, at the end of a file of the user's."""

    path: str
    section: str
    name: str
    values: dict[str, Any]

    def found_in(self, text: str | None) -> Found:
        had = {"file": text == "", "table": self.is_wired(text)}
        return {name: "" for name, was_there in had.items() if was_there}

    def is_wired(self, text: str | None) -> bool:
        return self._table(text or "") is not None

    def wired(self, text: str | None, found: Found) -> Edited:
        text = text or ""
        if (table := self._table(text)) is not None:
            return Edited(text, () if table == self.values else (kept_entry(self.path),))
        longer = text + self._block(text, first=not text)
        try:
            tomllib.loads(longer.removeprefix("\ufeff"))
        except tomllib.TOMLDecodeError:
            raise unreadable(self.path, f"{self.section} must not be an inline table") from None
        return Edited(longer)

    def unwired(self, text: str | None, found: Found) -> Edited:
        if text is None or "table" in found or not self.is_wired(text):
            return Edited(text)
        if text == self._block(text, first=True):
            return Edited("" if "file" in found else None)
        if text.endswith(block := self._block(text, first=False)):
            return Edited(text.removesuffix(block))
        import tomlkit

        document = tomlkit.parse(text)
        section = document[self.section]
        assert isinstance(section, MutableMapping)
        del section[self.name]
        return Edited(tomlkit.dumps(document))

    def _table(self, text: str) -> Any:
        try:
            section = tomllib.loads(text.removeprefix("\ufeff")).get(self.section, {})
        except tomllib.TOMLDecodeError as error:
            place = re.search(r"\(at .*\)", str(error))
            raise unreadable(self.path, f"not valid TOML {place[0] if place else ''}") from None
        if not isinstance(section, dict):
            raise unreadable(self.path, f"{self.section} must be a table")
        return section.get(self.name)

    def _block(self, text: str, *, first: bool) -> str:
        import tomlkit

        block = f"[{self.section}.{self.name}]\n{tomlkit.dumps(self.values)}"
        return (block if first else "\n" + block).replace("\n", "\r\n" if "\r\n" in text else "\n")
