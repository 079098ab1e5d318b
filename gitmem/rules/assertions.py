"""Whether what a learning asserts about the code is true."""

import math
import re
import time
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from gitmem.model import globs, layout
from gitmem.model.learning import Assertion

if TYPE_CHECKING:
    from regex import Pattern

TIME_LIMIT = 2.0
# The engine writes counted repeats out, so nested ones would fill the memory before any search.
_MAX_REPEATS = 100_000
_WILDCARD = re.compile(r"\[[^\]]*\]|[*?\[\\]")
_NOT_LITERAL = re.compile(r"[.^$*+?{}\[\]\\|()]")


class Verdict(NamedTuple):
    """`holds` is `None` when the assertion could not be decided."""

    holds: bool | None
    cause: str = ""
    # Where the pattern or the file was found.
    path: str = ""
    line: int = 1


def fault(assertion: Assertion) -> str | None:
    """Why the assertion can never be evaluated, if that is so."""
    if globs.leaves_repository(assertion.target):
        return "its target must stay inside the repository, and outside .git"
    try:
        if _WILDCARD.search(assertion.target) or "{" in assertion.target:
            globs.matcher(assertion.target)
    except ValueError as error:
        return f"its target is refused: {error}"
    try:
        if assertion.type.startswith("grep") and _NOT_LITERAL.search(assertion.pattern):
            _compiled(assertion.pattern)
    except ValueError as error:
        return f"its pattern is refused: {error}"
    return None


def select(target: str, paths: Sequence[str]) -> list[str]:
    """The sorted `paths` that fit. A name without a wildcard is a path from the root."""
    found: set[str] = set()
    for glob in globs.alternatives(target):
        literals = _WILDCARD.split(glob.lstrip("/"))
        if len(literals) == 1:
            name = literals[0].rstrip("/")
            found.update(path for path in _starting(name, paths) if layout.inside(name, path))
            continue
        # Narrowing by plain text first is what keeps a thousand assertions cheap.
        anchored = "/" in glob.rstrip("/")
        longest = max((part.strip("/") for part in literals), key=len)
        narrowed = (p for p in _starting(literals[0] if anchored else "", paths) if longest in p)
        found.update(filter(globs.matcher(glob), narrowed))
    return sorted(found)


class Code:
    """The files of a work tree or a commit, less the learnings, which quote their own patterns."""

    def __init__(self, paths: Iterable[str], read: Callable[[str], bytes], directory: str) -> None:
        self._paths = sorted(paths)
        self._directory = directory
        self._read = lru_cache(maxsize=20_000)(read)
        self._selected: dict[str, list[str]] = {}

    def has(self, path: str) -> bool:
        return any(layout.inside(path, other) for other in _starting(path, self._paths))

    def targets(self, target: str) -> list[str]:
        if target not in self._selected:
            paths = select(target, self._paths)
            if not layout.inside(self._directory, target):
                paths = [path for path in paths if not layout.inside(self._directory, path)]
            self._selected[target] = paths
        return self._selected[target]

    def verdict(self, assertion: Assertion) -> Verdict:
        if cause := fault(assertion):
            return Verdict(None, cause)
        paths = self.targets(assertion.target)
        try:
            is_grep = assertion.type.startswith("grep")
            hit = (
                self._search(assertion.pattern, paths)
                if is_grep
                else next(((p, 1) for p in paths), None)
            )
        except TimeoutError:
            return Verdict(None, f"its pattern ran past the time limit of {TIME_LIMIT:g} seconds")
        if assertion.type.endswith("_absent"):
            return Verdict(False, f"it is found in {hit[0]}", *hit) if hit else Verdict(True)
        if hit:
            return Verdict(True, "", *hit)
        return Verdict(False, "the pattern is not found" if paths else "no file fits the target")

    def _search(self, pattern: str, paths: Sequence[str]) -> tuple[str, int] | None:
        if not _NOT_LITERAL.search(pattern):
            literal = pattern.encode(errors="replace")
            for path in paths:
                if (at := (data := self._read(path)).find(literal)) >= 0:
                    return path, data.count(b"\n", 0, at) + 1
            return None
        compiled, left = _compiled(pattern), TIME_LIMIT
        for path in paths:
            text = self._read(path).decode(errors="replace").replace("\r\n", "\n")
            started = time.process_time()
            if found := compiled.search(text, timeout=max(left, 0.001)):
                return path, text.count("\n", 0, found.start()) + 1
            if (left := left - (time.process_time() - started)) <= 0:
                raise TimeoutError
        return None


def _starting(prefix: str, paths: Sequence[str]) -> Iterator[str]:
    return iter(paths[bisect_left(paths, prefix) : bisect_left(paths, prefix + "\U0010ffff")])


@lru_cache(maxsize=4096)
def _compiled(pattern: str) -> "Pattern[str]":
    import regex

    outer = math.prod(max(int(n), 1) for n in re.findall(r"[)}]\s*\{\s*(\d+)", pattern))
    inner = max(map(int, re.findall(r"(?<![)}])\{\s*(\d+)", pattern)), default=1)
    if outer * max(inner, 1) > _MAX_REPEATS:
        raise ValueError(f"its counted repeats multiply to more than {_MAX_REPEATS}")
    try:
        return regex.compile(pattern, regex.MULTILINE)
    except (regex.error, RecursionError, OverflowError):
        raise ValueError(r"it is not a regular expression; write \( for a plain (") from None
