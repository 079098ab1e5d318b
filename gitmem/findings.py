"""What a rule has to say about a piece of content."""

from dataclasses import dataclass
from enum import StrEnum


class Severity(StrEnum):
    ERROR = "error"
    WARNING = "warning"
    NOTICE = "notice"


class Rule(StrEnum):
    SCHEMA = "schema"
    SECRET = "secret"
    HIDDEN_TEXT = "hidden-text"
    PATH = "path"
    REFERENCE = "reference"
    SIMILAR = "similar"
    ASSERTION = "assertion"
    EXPIRED = "expired"


@dataclass(frozen=True)
class Finding:
    rule: Rule
    message: str
    hint: str = ""
    path: str = ""
    line: int = 1
    severity: Severity = Severity.ERROR

    def __str__(self) -> str:
        return f"{self.path}:{self.line}: {self.message}" if self.path else self.message

    @property
    def blocks(self) -> bool:
        return self.severity is Severity.ERROR
