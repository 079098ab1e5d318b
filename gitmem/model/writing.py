"""A learning as the bytes of its file: a new one, or the least edit of an old one."""

import codecs
from collections.abc import Collection
from dataclasses import replace

from gitmem.errors import Refused
from gitmem.model import markdown, yaml_writer
from gitmem.model.conform import key_name
from gitmem.model.learning import Learning
from gitmem.model.reading import Document, read_document


def render(learning: Learning) -> bytes:
    entries = learning.front_matter().items()
    front = [line for key, value in entries for line in yaml_writer.entry(key, value)]
    lines = [*_fenced(front), markdown.heading_line(learning.summary), *_body(learning.detail)]
    return "\n".join(lines).encode(errors="backslashreplace")


def edit(data: bytes, wanted: Learning, given: Collection[str] = ()) -> bytes:
    """`data` changed to say `wanted`, keeping its comments, unknown keys and line endings.

    A line that cannot be read is kept too, unless its key is among those `given`.
    """
    old = read_document(data, wanted.path, "")
    front = _edited_front_matter(old, wanted, given)
    text = "\n".join([*front, *_edited_body(old, wanted)])
    if b"\r\n" in data:
        text = text.replace("\n", "\r\n")
    mark = codecs.BOM_UTF8 if data.startswith(codecs.BOM_UTF8) else b""
    edited = mark + text.encode(errors="backslashreplace")
    # Front matter in an unusual shape, such as one {flow: map}, cannot be edited by line.
    return edited if _says(edited, wanted) else render(wanted)


def _edited_front_matter(old: Document, wanted: Learning, given: Collection[str]) -> list[str]:
    before, after = old.learning.front_matter(), wanted.front_matter()
    changed = [key for key in before | after if before.get(key) != after.get(key)]
    spans = _spans(old)
    unread = {finding.line - 1 for finding in old.values.problems + old.values.unknown}
    changed += [key for key in given if key not in changed and unread & set(spans.get(key, ()))]
    new = {key: yaml_writer.entry(key, after[key]) if key in after else [] for key in changed}
    added = [line for key in changed if key not in spans for line in new[key]]
    if old.front_matter is None:
        return _fenced(added)

    lines = old.lines[: old.front_matter.stop + 1]
    lines[-1:-1] = added
    for key, span in reversed(spans.items()):
        if key in new:
            lines[span.start : span.stop] = new[key]
    return lines if len(lines) > old.front_matter.start + 1 or not changed else []


def _spans(old: Document) -> dict[str, range]:
    """The lines of each top-level key, without the comments and blanks before the next."""
    if not old.front_matter:
        return {}
    tops = [(str(at[0]), line - 1) for at, line in old.values.lines.items() if len(at) == 1]
    starts = [(key, line) for key, line in tops if line in old.front_matter]
    stops = [*(line for _, line in starts[1:]), old.front_matter.stop]
    spans = {}
    for (key, start), stop in zip(starts, stops, strict=False):
        while stop > start + 1 and old.lines[stop - 1].rstrip()[:1] in ("", "#"):
            stop -= 1
        spans[key_name(key)] = range(start, stop)
    return spans


def _edited_body(old: Document, wanted: Learning) -> list[str]:
    start = old.front_matter.stop + 1 if old.front_matter is not None else 0
    span = old.heading.lines
    above, heading = old.lines[start : span.start], old.lines[span.start : span.stop]
    if wanted.summary != old.learning.summary:
        heading = [markdown.heading_line(wanted.summary, old.heading.level)]
    if wanted.detail == old.learning.detail:
        return [*above, *heading, *old.lines[span.stop :]]
    # Text above the heading is part of the detail, and goes with it.
    return [*([] if "".join(above).strip() else above), *heading, *_body(wanted.detail)]


def _says(data: bytes, wanted: Learning) -> bool:
    try:
        found = read_document(data, wanted.path, "").learning
    except Refused:
        return False
    return replace(found, role=wanted.role, source=wanted.source) == wanted


def _fenced(front: list[str]) -> list[str]:
    return ["---", *front, "---"] if front else []


def _body(detail: str) -> list[str]:
    return ["", *detail.split("\n"), ""] if detail else [""]
