"""TRW's entries: one YAML file a learning, with nearly gitmem's own fields."""

from collections.abc import Iterator

from gitmem.errors import Refused
from gitmem.findings import Finding, Rule
from gitmem.importers import fields, front_matter, summaries
from gitmem.importers.items import File, Item


def read(file: File) -> Iterator[Item]:
    raw, notes = front_matter.read_keys(file.text.split("\n"), file.name)
    summary = fields.take(raw, "summary", "title")
    detail = fields.take(raw, "detail", "content")
    if not summary and not detail:
        hint = "for example, summary: Open SQLite in WAL mode"
        raise Refused(Finding(Rule.SCHEMA, "summary is missing", hint, file.name))
    status = fields.take(raw, "status")
    # In TRW, "resolved" says that the problem is gone. In a note it says that a fix is known.
    if status.lower() == "resolved":
        raw["reason"] = fields.take(raw, "reason") or "Its source says: resolved"
        status = "retired"
    item = fields.carried_over(file, 1, raw | {"status": status})
    yield item.with_values(**summaries.titled(summary, detail)).with_notes(*notes)
