"""The kinds of file that wire a client, each as a pair of pure functions over its text.

A text of None is a file that does not exist.
"""

import re
from dataclasses import dataclass
from typing import Protocol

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

    @property
    def is_wanted(self) -> bool:
        """False for one that holds only hooks, when none is asked for."""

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
    is_wanted = True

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
