"""Where learnings lie in a repository, and what their paths say about them."""

import re
import unicodedata
from collections.abc import Iterable

from gitmem.errors import NotFound, UsageError
from gitmem.model.learning import UNIVERSAL

# Files that a folder of learnings may hold besides them.
_COMPANIONS = ("readme.md", ".gitkeep", ".gitattributes", ".gitignore")


def inside(directory: str, path: str) -> bool:
    return path == directory or path.startswith(directory + "/")


def is_companion(path: str) -> bool:
    return path.rpartition("/")[2].lower() in _COMPANIONS


def is_learning(path: str) -> bool:
    return path.lower().endswith(".md") and not is_companion(path)


def role_of(directory: str, path: str) -> str:
    folder, _, rest = path.removeprefix(directory + "/").partition("/")
    return folder.lower() if rest else UNIVERSAL


def path_for(directory: str, role: str, learning_id: str) -> str:
    return f"{directory}/{role}/{learning_id}.md"


def role_name(text: str) -> str:
    """A role as typed, such as "Scrum Master", as the name of its folder."""
    return re.sub(r"\s+", "-", text.strip().lower())


def fold(learning_id: str) -> str:
    """Ids are equal when a case-insensitive file system would take them for one name."""
    return unicodedata.normalize("NFC", learning_id).casefold()


def pick(part: str, names: Iterable[str], noun: str, hint: str) -> str:
    """The one name that `part` stands for: itself, or else the only one that contains it."""
    wanted = fold(part.strip())
    found = sorted({name for name in names if wanted and wanted in fold(name)})
    if exact := [name for name in found if fold(name) == wanted]:
        return part if part in exact else exact[0]
    if not found:
        raise NotFound(f"no {noun} has that id", hint)
    if len(found) > 1:
        shown = ", ".join(found[:5]) + (", ..." if len(found) > 5 else "")
        raise UsageError(f"that id fits {len(found)} {noun}s: {shown}", "give more of the id")
    return found[0]
