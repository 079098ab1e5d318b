"""One error type per kind. Each carries a cause and a hint, and knows its exit code."""

from gitmem.findings import Finding


class GitmemError(Exception):
    """Anything that gitmem raises on purpose."""

    kind = "bug"
    exit_code = 1

    def __init__(self, message: str, hint: str = "") -> None:
        super().__init__(message)
        self.message = message
        self.hint = hint


class Refused(GitmemError):
    """Content broke a rule of `check`. The kind is the rule of the first finding."""

    def __init__(self, first: Finding, *others: Finding) -> None:
        super().__init__(str(first), first.hint)
        self.kind = first.rule.value
        self.findings = (first, *others)


class UsageError(GitmemError):
    kind = "usage"
    exit_code = 2


class NotFound(GitmemError):
    kind = "not-found"


class Conflict(GitmemError):
    """The request no longer fits the state of the repository or the forge."""

    kind = "conflict"


class GitError(GitmemError):
    """The repository, or the disk under it, cannot do what was asked."""

    kind = "git"


class AuthError(GitmemError):
    kind = "auth"
    exit_code = 4


class NetworkError(GitmemError):
    kind = "network"
    exit_code = 4
