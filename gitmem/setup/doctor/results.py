"""What `doctor` finds."""

from dataclasses import dataclass
from typing import Literal, Self

from gitmem.errors import GitmemError

Verdict = Literal["enforced", "convention", "unknown"]


@dataclass(frozen=True)
class Check:
    name: str
    ok: bool
    message: str
    # The fix, when it is not ok.
    hint: str = ""

    @classmethod
    def failed(cls, name: str, error: GitmemError, fallback: str) -> Self:
        return cls(name, False, error.message, error.hint or fallback)


@dataclass(frozen=True)
class Diagnosis:
    # Whether the forge stops the token in use from publishing what no one else has approved.
    approval: Verdict
    checks: tuple[Check, ...]
    # The verdict as a sentence.
    summary: str
