"""A learning as data."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import UTC, date, datetime
from typing import Any, Self

from gitmem.model import schema

MAX_FILE_BYTES = 64 * 1024
UNIVERSAL = "universal"

_PROPERTIES = schema.load("learning")["properties"]
# The keys of the front matter, in the order in which they are written.
FIELDS: dict[str, schema.Schema] = {
    name: field
    for name, field in _PROPERTIES.items()
    if name not in ("summary", "detail") and not field.get("readOnly")
}
ORIGIN_FIELDS: dict[str, schema.Schema] = FIELDS["origin"]["properties"]


def today() -> date:
    return datetime.now(UTC).date()


@dataclass(frozen=True)
class Assertion:
    type: str
    target: str
    pattern: str = ""

    def to_json(self) -> dict[str, str]:
        pattern = {"pattern": self.pattern} if self.pattern else {}
        return {"type": self.type, **pattern, "target": self.target}

    def __str__(self) -> str:
        subject = f"/{self.pattern}/ in " if self.type.startswith("grep") else ""
        return f"{self.type} {subject}{self.target}"


@dataclass(frozen=True)
class Learning:
    """One Markdown file. schemas/learning.schema.json says what each field means."""

    summary: str
    detail: str = ""
    path: str = ""
    role: str = UNIVERSAL
    description: str = ""
    tags: tuple[str, ...] = ()
    when: str = ""
    always: bool = False
    paths: tuple[str, ...] = ()
    environments: tuple[str, ...] = ()
    type: str = "pattern"
    memory_type: str = "unset"
    impact: float = 0.5
    confidence: str = "unverified"
    frequency: int = 1
    evidence: tuple[str, ...] = ()
    assertions: tuple[Assertion, ...] = ()
    expires: date | None = None
    status: str = "active"
    superseded_by: str | None = None
    reason: str = ""
    consolidated_from: tuple[str, ...] = ()
    protection_tier: str = "normal"
    nudge_line: str = ""
    domain: tuple[str, ...] = ()
    phase_affinity: tuple[str, ...] = ()
    task_type: str = ""
    created: date | None = None
    updated: date | None = None
    origin: Mapping[str, Any] = field(default_factory=dict)
    # The keys that start with "x-".
    extensions: Mapping[str, Any] = field(default_factory=dict)
    # Where it is published: the project, a source's name, or the personal store.
    source: str = "project"

    @property
    def id(self) -> str:
        return id_of(self.path)

    @property
    def name(self) -> str:
        """What commands accept for it."""
        return qualified_name(self.source, self.id)

    @property
    def active(self) -> bool:
        return self.status == "active"

    @property
    def protected(self) -> bool:
        return self.protection_tier in ("protected", "permanent")

    def expired(self, day: date) -> bool:
        return self.expires is not None and self.expires < day

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Self:
        """From values that already have the schema's types."""
        own = ("summary", "detail", "path", "role", "source")
        values: dict[str, Any] = {name: data[name] for name in own if name in data}
        for name, value in data.items():
            if name == "assertions":
                values[name] = tuple(Assertion(**item) for item in value)
            elif name in FIELDS and value is not None:
                convert = _FROM_JSON.get(schema.kind(FIELDS[name]))
                values[name] = convert(value) if convert else value
        extensions = {name: value for name, value in data.items() if name.startswith("x-")}
        return cls(**values, extensions=extensions)

    def front_matter(self) -> dict[str, Any]:
        """The fields that differ from their default, as JSON values."""
        values = {name: _json_value(getattr(self, name)) for name in FIELDS}
        given = {name: value for name, value in values.items() if value != FIELDS[name]["default"]}
        return given | dict(self.extensions)

    def record(self) -> dict[str, Any]:
        """All that the file holds, and where it lies: one line of an export."""
        place = {"id": self.id, "path": self.path, "role": self.role}
        return place | {"summary": self.summary, "detail": self.detail} | self.front_matter()

    def to_json(self) -> dict[str, Any]:
        record = self.record()
        defaults = {name: spec["default"] for name, spec in FIELDS.items() if name not in record}
        return record | defaults | {"source": self.source}


_FROM_JSON: dict[str, Any] = {"array": tuple, "date": date.fromisoformat}


def qualified_name(source: str, name: str) -> str:
    return name if source == Learning.source else f"{source}:{name}"


def id_of(path: str) -> str:
    return path.rpartition("/")[2][: -len(".md")]


def _json_value(value: Any) -> Any:
    if isinstance(value, tuple):
        return [item.to_json() if isinstance(item, Assertion) else item for item in value]
    return value.isoformat() if isinstance(value, date) else value
