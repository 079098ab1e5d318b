"""Team memory for coding agents, reviewed like code.

    >>> memory = gitmem.open(".")
    >>> memory.recall("change how the database is opened").learnings

What this file exports is the public API. Each name loads on first use, so that a command pays
only for what it needs.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from gitmem.errors import (
    AuthError,
    Conflict,
    GitError,
    GitmemError,
    NetworkError,
    NotFound,
    Refused,
    UsageError,
)
from gitmem.findings import Finding
from gitmem.version import __version__

if TYPE_CHECKING:
    from gitmem.api import Memory, open
    from gitmem.checks.report import Report
    from gitmem.model.jsonable import jsonable
    from gitmem.model.learning import Assertion, Learning
    from gitmem.proposals.results import Outcome, Proposal
    from gitmem.recall.results import Recall, Recalled
    from gitmem.runs.status import RunStatus

__all__ = [
    "Assertion",
    "AuthError",
    "Conflict",
    "Finding",
    "GitError",
    "GitmemError",
    "Learning",
    "Memory",
    "NetworkError",
    "NotFound",
    "Outcome",
    "Proposal",
    "Recall",
    "Recalled",
    "Refused",
    "Report",
    "RunStatus",
    "UsageError",
    "__version__",
    "jsonable",
    "open",
]

_HOMES = {
    "Assertion": "model.learning",
    "Learning": "model.learning",
    "Memory": "api",
    "Outcome": "proposals.results",
    "Proposal": "proposals.results",
    "Recall": "recall.results",
    "Recalled": "recall.results",
    "Report": "checks.report",
    "RunStatus": "runs.status",
    "jsonable": "model.jsonable",
    "open": "api",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'gitmem' has no attribute {name!r}")
    return getattr(import_module(f"gitmem.{_HOMES[name]}"), name)
