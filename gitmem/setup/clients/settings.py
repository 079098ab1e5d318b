"""Our entries among the user's own in a JSON settings file."""

import json
import re
from dataclasses import dataclass
from typing import Any

from gitmem.setup.clients import jsonc
from gitmem.setup.clients.files import Edited, Found, kept_entry, unreadable
from gitmem.setup.clients.jsonc import Child, Node

# Keys of `Found`: the file held no JSON, or a root with nothing in it.
_BLANK, _ROOT = "blank", "root"


@dataclass(frozen=True)
class Entry:
    """A member of the object at `path`, or with no `key` an item of the list there."""

    path: tuple[str, ...]
    key: str | None
    value: Any
    # False for a hook that was not asked for this time, and goes if it is there.
    wanted: bool = True

    @property
    def name(self) -> str:
        return json.dumps([*self.path, self.key or _hook_calls(self.value) or self.value])

    def among(self, parent: Node | None) -> Child | None:
        if parent is None:
            return None
        if self.key is not None:
            return parent.member(self.key)
        return next((child for child in parent.children if self.matches(child.node.value)), None)

    def matches(self, value: Any) -> bool:
        """A hook stays ours when its time limit or its guard was changed, or it has company."""
        calls = set(_hook_calls(self.value))
        return bool(value == self.value or (calls and calls.issubset(_hook_calls(value))))


@dataclass(frozen=True)
class Settings:
    path: str
    entries: tuple[Entry, ...]
    # What the client requires of a file that has nothing else in it.
    skeleton: str = "{}"

    @property
    def is_wanted(self) -> bool:
        return any(entry.wanted for entry in self.entries)

    def found_in(self, text: str | None) -> Found:
        if text is None:
            return {}
        if jsonc.is_blank(text):
            return {_BLANK: ""}
        root = self._parse(text)
        found = {_ROOT: text[root.start : root.end]} if self._is_bare(text, root) else {}
        for entry in self.entries:
            if entry.among(root.at(entry.path)):
                found[entry.name] = ""
            for path in _steps(entry.path):
                if (node := root.at(path)) and _is_empty(text, node):
                    found[json.dumps(path)] = text[node.start : node.end]
        return found

    def is_wired(self, text: str | None) -> bool:
        root = self._parse(self._seeded(text))
        return any(entry.among(root.at(entry.path)) for entry in self.entries)

    def wired(self, text: str | None, found: Found) -> Edited:
        if not self.is_wanted:
            return self.unwired(text, found)
        text, warnings = self._seeded(text), []
        for entry in self.entries:
            child = entry.among(self._parse(text).at(entry.path))
            if not entry.wanted:
                text = self._without(text, entry, found)
            elif child is None:
                text = self._with(text, entry)
            elif child.node.value != entry.value:
                warnings.append(kept_entry(self.path))
        return Edited(text, tuple(warnings))

    def unwired(self, text: str | None, found: Found) -> Edited:
        if text is None or not self.is_wired(text):
            return Edited(text)
        for entry in reversed(self.entries):
            text = self._without(text, entry, found)
        root = self._parse(text)
        if not self._is_bare(text, root):
            return Edited(text)
        if _ROOT in found:
            return Edited(_replaced(text, root, found[_ROOT]))
        rest = text[: root.start].removesuffix("\n") + text[root.end :].strip()
        return Edited(rest if _BLANK in found or rest.strip() else None)

    def _with(self, text: str, entry: Entry) -> str:
        root, path, key, value = self._parse(text), entry.path, entry.key, entry.value
        # Each missing container is wrapped around the value.
        while (parent := root.at(path)) is None:
            path, key, value = path[:-1], path[-1], [value] if key is None else {key: value}
        if not isinstance(parent.value, list if key is None else dict):
            kind = "a list" if key is None else "an object"
            raise unreadable(self.path, f"{'.'.join(path)} must be {kind}")
        return jsonc.append(text, parent, key, value)

    def _without(self, text: str, entry: Entry, found: Found) -> str:
        parent = self._parse(text).at(entry.path)
        if parent is None or entry.name in found or (child := entry.among(parent)) is None:
            return text
        if len(_hook_calls(child.node.value)) > 1 and (group := child.node.at(["hooks"])):
            # The user has added a hook of their own to our group.
            ours = next((it for it in group.children if entry.matches(it.node.value)), None)
            return jsonc.remove(text, group, ours) if ours else text
        text = jsonc.remove(text, parent, child)
        # A container that this leaves empty goes too, unless it was there before.
        for path in _steps(entry.path):
            root = self._parse(text)
            node, holder = root.at(path), root.at(path[:-1])
            if not node or not holder or not _is_empty(text, node):
                break
            if was := found.get(json.dumps(path)):
                return _replaced(text, node, was)
            if emptied := holder.member(path[-1]):
                text = jsonc.remove(text, holder, emptied)
        return text

    def _is_bare(self, text: str, root: Node) -> bool:
        squeezed = "".join(text[root.start : root.end].split())
        return squeezed in ("{}", "".join(self.skeleton.split()))

    def _seeded(self, text: str | None) -> str:
        if not text:
            return f"{self.skeleton}\n"
        if jsonc.is_blank(text):
            return f"{text}\n{self.skeleton}\n"
        root = self._parse(text)
        return _replaced(text, root, self.skeleton) if _is_empty(text, root) else text

    def _parse(self, text: str) -> Node:
        try:
            root = jsonc.parse(text)
        except json.JSONDecodeError as error:
            raise unreadable(f"{self.path}:{error.lineno}", f"not JSON: {error.msg}") from None
        except RecursionError:
            raise unreadable(self.path, "it nests too deeply") from None
        if not isinstance(root.value, dict):
            raise unreadable(self.path, "it must hold one JSON object")
        return root


def _is_empty(text: str, node: Node) -> bool:
    """Of comments too."""
    return node.value in ({}, []) and not text[node.start + 1 : node.end - 1].strip()


def _replaced(text: str, node: Node, new: str) -> str:
    return text[: node.start] + new + text[node.end :]


def _steps(path: tuple[str, ...]) -> list[tuple[str, ...]]:
    """The path and those above it, the deepest first."""
    return [path[:length] for length in range(len(path), 0, -1)]


def _hook_calls(value: Any) -> list[str]:
    """The commands in a hook's entry. One that calls `gitmem hook` goes by its event."""
    if not isinstance(value, dict):
        return []
    if isinstance(group := value.get("hooks"), list):
        return [call for hook in group for call in _hook_calls(hook)]
    if "command" not in value:
        return []
    call = re.search(r"\bgitmem hook ([\w-]+)", str(value["command"]))
    return [call[1] if call else str(value["command"])]
