"""Finds credentials in text, so that they are refused before anything stores them.

A library knows the token formats of several hundred providers. The other modules find what only
its surroundings give away. Nothing in the text can waive a finding.
"""

from collections.abc import Collection
from dataclasses import dataclass

__all__ = ["Secret", "find_secrets", "redact"]

REDACTED = "[secret]"


@dataclass(frozen=True)
class Secret:
    """Where a secret is and what sort it is. It never holds the value, so it is safe to show."""

    kind: str
    line: int
    start: int
    end: int


def find_secrets(text: str, allow: Collection[str] = ()) -> list[Secret]:
    """The secrets in `text`, in order and without overlaps, other than the values in `allow`.

    Raises `Refused` if the scanner cannot load.
    """
    # Importing the detectors compiles their patterns, which most commands never need.
    from gitmem.rules.secrets.scan import scan

    secrets = []
    line, counted = 1, 0
    for kind, start, end in scan(text, allow):
        line += text.count("\n", counted, start)
        counted = start
        secrets.append(Secret(kind, line, start, end))
    return secrets


def redact(text: str) -> str:
    """`text` with each secret replaced by a marker."""
    kept = []
    position = 0
    for secret in find_secrets(text):
        kept.append(text[position : secret.start])
        position = secret.end
    return REDACTED.join([*kept, text[position:]])
