"""The code that assertions are about: a commit's files, or the work tree's."""

import os
from functools import cache

from gitmem.git import worktree
from gitmem.git.repository import Repository
from gitmem.model.identity import digest
from gitmem.model.learning import Assertion
from gitmem.rules.assertions import Code, fault

# What is larger than this is data and not code. It counts as empty.
MAX_SEARCHED_BYTES = 8 * 1024 * 1024


class CommitCode(Code):
    def __init__(self, repository: Repository, commit: str | None, directory: str) -> None:
        self._objects = repository.objects
        self._entries = {entry.path: entry for entry in self._objects.walk(commit)}
        super().__init__(self._entries, self._content, directory)

    def fingerprint(self, target: str) -> str:
        """Equal for as long as the files that fit the target are."""
        paths = () if fault(Assertion("glob_exists", target)) else self.targets(target)
        return digest(*(path + self._entries[path].blob for path in paths), length=20)

    def _content(self, path: str) -> bytes:
        entry = self._entries[path]
        searched = entry.is_file and self._objects.size(entry.blob) <= MAX_SEARCHED_BYTES
        return self._objects.read(entry.blob) if searched else b""


def of_work_tree(repository: Repository, directory: str) -> Code:
    root = repository.require_work_tree().resolve()
    on_disk, left_out = worktree.present_files(repository)

    @cache
    def is_real(folder: str) -> bool:
        return (root / folder).resolve() == root / folder

    def read(path: str) -> bytes:
        if path in left_out:
            return repository.attempt("cat-file", "blob", f":0:{path}").output
        # A link could lead out of the repository, and a pipe would never end.
        flags = os.O_RDONLY | getattr(os, "O_NOFOLLOW", 0) | getattr(os, "O_NONBLOCK", 0)
        try:
            if not is_real(path.rpartition("/")[0]):
                return b""
            with os.fdopen(os.open(f"{root}/{path}", flags), "rb", buffering=0) as file:
                size = os.fstat(file.fileno()).st_size
                return file.read(size) if 0 < size <= MAX_SEARCHED_BYTES else b""
        except OSError:
            return b""

    return Code([*on_disk, *left_out], read, directory)
