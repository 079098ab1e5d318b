"""Tokens in the formats that Kingfisher knows. No other file imports it."""

import re
import stat
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from gitmem import environment, progress
from gitmem.errors import Refused
from gitmem.findings import Finding, Rule
from gitmem.rules.secrets.randomness import is_random
from gitmem.rules.secrets.spans import Span
from gitmem.rules.secrets.stand_ins import is_placeholder

if TYPE_CHECKING:
    from kingfisher_sdk import Scanner

_IGNORED_RULES = re.compile(
    r"""
      credential-uri | curl-auth | mongodb-connection  # ours know a placeholder when they see one
    | \.private-key | kubernetes-secret                # ours mark the value and not its wrapping
    | -(?:client|access|api)-id | -pub(?:lic)?-        # public by design
    """,
    re.VERBOSE,
)
_LONG_RUN = re.compile(r"[\w+/-]{16,}")
# Every proposal names the commit that it was made at, which is no reason to load the rules.
_ORIGIN_COMMIT = re.compile(r"\bcommit:? [\da-f]{40}\b")
# The library misses many tokens that punctuation touches, such as one that ends a sentence.
_PUNCTUATION = re.compile(r"[^\w\s+/=.:~-]|[.:](?![\w/-])")
_BUILD_WAIT_SECONDS = 30

_loading = threading.Lock()


def find(text: str) -> Iterator[Span]:
    with _refusing_on_failure():
        import kingfisher_sdk  # noqa: F401  (a broken install must show on any text)

    # Loading the rules takes half a second, and most notes hold nothing that could be a token.
    if not _holds_random_run(text):
        return
    with _refusing_on_failure():
        with _loading:
            scanner = _scanner()
        findings = [*scanner.scan(text), *scanner.scan(_PUNCTUATION.sub(" ", text))]
    for finding in findings:
        if finding.visible and not _IGNORED_RULES.search(finding.rule_id):
            start, end = finding.location["start_offset"], finding.location["end_offset"]
            value = text[start:end]
            if _holds_random_run(value) and not is_placeholder(value[-40:]):
                yield Span(_kind(finding.rule_id), start, end)


def _holds_random_run(text: str) -> bool:
    return any(is_random(run[0]) for run in _LONG_RUN.finditer(_ORIGIN_COMMIT.sub("", text)))


def _kind(rule_id: str) -> str:
    """`betterleaks.neon-api-key.1` reads as "neon API key"."""
    name = re.sub(r"^[a-z]+\.(?:secrets/)?|\.\d+$", "", rule_id)
    return " ".join(
        word.upper() if word in ("api", "aws", "gcp", "jwt", "pat") else word
        for word in name.split("-")
    )


@cache
def _scanner() -> "Scanner":
    from kingfisher_sdk import Rules, Scanner, __version__

    folder = environment.cache_home() / f"secret-rules-{__version__}"
    with ExitStack() as building:
        if not _is_built(folder):
            building.enter_context(progress.task("Preparing the secret scanner"))
            _wait_for_other_builders(folder, building)
        # The library replaces its cache atomically, rebuilds a damaged one, and does without one
        # that it cannot write. Its defaults honour no inline comment and call no provider.
        return Scanner(Rules(cache_dir=folder))


def _is_built(folder: Path) -> bool:
    try:
        return any(folder.glob("*.vscdb"))
    except OSError:
        return False


def _wait_for_other_builders(folder: Path, building: ExitStack) -> None:
    """Let one process compile while the rest wait. The lock saves work, so failing it is fine."""
    from filelock import FileLock

    with suppress(OSError, NotImplementedError):
        _make_private(folder)
        building.enter_context(FileLock(folder / "build.lock", timeout=_BUILD_WAIT_SECONDS))
        if _is_built(folder):
            building.close()


def _make_private(folder: Path) -> None:
    """The library keeps no cache below a folder that others can write, as a umask of 002 allows."""
    environment.private_folder(folder)
    # The cache home is gitmem's own. The folders above it are the user's, and stay as they are.
    with suppress(PermissionError):
        folder.parent.chmod(folder.parent.stat().st_mode & ~(stat.S_IWGRP | stat.S_IWOTH))


@contextmanager
def _refusing_on_failure() -> Iterator[None]:
    try:
        yield
    except Exception as error:
        # Only the type is named: the message of a failed scan could quote the text.
        cause = f"the secret scanner cannot run ({type(error).__name__}), so nothing was checked"
        hint = "reinstall kingfisher-secret-scanner; it has no build for musl, so avoid Alpine"
        raise Refused(Finding(Rule.SECRET, cause, hint)) from error
