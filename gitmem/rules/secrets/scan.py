"""Runs every detector over a text and reconciles what they find."""

from collections.abc import Collection

from gitmem.rules.secrets import assignments, commands, formats, library, prose, tables, web
from gitmem.rules.secrets.literals import to_end_of_token
from gitmem.rules.secrets.plain_text import PlainText
from gitmem.rules.secrets.spans import Span, merged

# From the most to the least specific, because the first to find a value names its kind.
_DETECTORS = (
    formats.find,
    web.find,
    library.find,
    commands.find,
    assignments.find,
    tables.find,
    prose.find,
)


def scan(text: str, allow: Collection[str]) -> list[Span]:
    plain = PlainText(text)
    found = merged(span for find in _DETECTORS for span in find(plain.text))
    spans = merged(plain.locate(to_end_of_token(plain.text, span)) for span in found)
    return [span for span in spans if text[span.start : span.end] not in allow]
