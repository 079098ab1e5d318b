"""A learning as the fields of a form, derived from its schema, and back."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from gitmem.model import schema
from gitmem.model.identity import digest
from gitmem.model.learning import Learning

_SCHEMA = schema.load("learning")["properties"]
_LABELS = {"when": "When to use it", "always": "Always apply"}
_HINTS = {
    "role": "Its folder, which may decide who reviews it.",
    "paths": "Globs. A task that touches such a file gets it.",
    "environments": "Only in these. Empty means all.",
    "evidence": "Files, commits and links that support it, one a line.",
    "assertions": "Facts about the code that hold while the learning is true, as JSON.",
}
_LONG = ("detail", "description", "evidence", "assertions")
# These are gitmem's to set, or those of the form that retires.
_NOT_TYPED = ("id", "path", "origin", "created", "updated", "superseded_by", "reason")


@dataclass(frozen=True)
class Control:
    name: str
    label: str
    hint: str
    # A kind of the schema, or "long" for several lines of text.
    kind: str
    choices: tuple[str, ...]
    example: str


def _control(name: str, field: schema.Schema) -> Control:
    kind = "long" if name in _LONG else schema.kind(field)
    return Control(
        name=name,
        label=_LABELS.get(name, name.replace("_", " ").capitalize()),
        hint=_HINTS.get(name) or field["description"],
        kind=kind,
        choices=tuple(schema.choices(field)) if kind == "enum" else (),
        example=_text(name, field.get("examples", [""])[0]),
    )


def _text(name: str, value: Any) -> str:
    if value is None or isinstance(value, bool):
        return "true" if value else ""
    if not isinstance(value, list):
        # A browser would drop the line breaks from a field of one line.
        return str(value) if name in _LONG else " ".join(str(value).splitlines())
    if name == "evidence":
        return "\n".join(value)
    if all(isinstance(item, str) and not set(item) & set(" ,[") for item in value):
        return ", ".join(value)
    # An item that splitting would cut in two is safe only in JSON.
    items = (json.dumps(item, ensure_ascii=False) for item in value)
    return "[" + (",\n " if name in _LONG else ", ").join(items) + "]"


CONTROLS = {name: _control(name, it) for name, it in _SCHEMA.items() if name not in _NOT_TYPED}


def texts_of(learning: Learning) -> dict[str, str]:
    values = learning.to_json()
    return {name: _text(name, values[name]) for name in CONTROLS}


def values_of(texts: Mapping[str, str]) -> dict[str, Any]:
    """For the API, which converts and checks text as it does for every caller."""
    values: dict[str, Any] = {name: text for name, text in texts.items() if name in CONTROLS}
    if "evidence" in values:
        values["evidence"] = [line.strip() for line in values["evidence"].splitlines()]
    return values


def fingerprints(texts: Mapping[str, str]) -> str:
    """What a form showed. With it, only what the user changed is proposed."""
    return " ".join(fingerprint(name, text) for name, text in texts.items())


def fingerprint(name: str, text: str) -> str:
    return digest(name, text.strip())
