"""Runs every detector over a text and reconciles what they find."""

from collections.abc import Collection

from gitmem.rules.secrets import library
from gitmem.rules.secrets.plain_text import PlainText
from gitmem.rules.secrets.spans import Span, merged

# From the most to the least specific, because the first to find a value names its kind.
_DETECTORS = (library.find,)


def scan(text: str, allow: Collection[str]) -> list[Span]:
    plain = PlainText(text)
    spans = merged(plain.locate(span) for find in _DETECTORS for span in find(plain.text))
    return [span for span in spans if text[span.start : span.end] not in allow]
