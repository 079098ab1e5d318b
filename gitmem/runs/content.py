"""The content of a work tree as hashes. No file's content is stored, in git or anywhere."""

import os
import re
from collections.abc import Iterable, Mapping
from pathlib import Path

from gitmem.git.entries import blob_id
from gitmem.git.repository import Repository
from gitmem.model.identity import digest

# By path: the mode and the hash that committing the file would give it.
Manifest = dict[str, str]
_FILE, _EXECUTABLE, _LINK, _SUBMODULE = "100644", "100755", "120000", "160000"
# A tag, the mode and hash in the index unless the tag says that it is untracked, and the path.
_LISTED = re.compile(r"(.) (?:(?<!\? )(\d+ \w+) \d\t)?([^\0]+)\0")
_UNCHANGED, _SPARSE = "H", "Ss"
_IN_TREE = re.compile(r"(\d+) \w+ (\w+)\t([^\0]+)\0")
_QUOTING = str.maketrans({"\\": "\\\\", '"': '\\"', "\n": "\\n", "\r": "\\r"})


def fingerprint(files: Manifest) -> str:
    """An edit changes it. Staging or committing the same content does not."""
    return digest(*as_lines(files), length=32)


def as_lines(files: Manifest) -> list[str]:
    return [f"{state}\t{path}" for path, state in sorted(files.items())]


def from_lines(lines: Iterable[str]) -> Manifest:
    return {path: state for state, _, path in (line.partition("\t") for line in lines)}


def manifest(repository: Repository) -> Manifest:
    """Tracked and untracked files, without ignored ones."""
    root = repository.require_work_tree()
    found: Manifest = {}
    unsure = set()
    kinds = ("--stage", "--modified", "--others", "--exclude-standard")
    for tag, state, path in _LISTED.findall(repository.git("ls-files", "-z", "-v", *kinds)):
        found[path] = state
        # Git does not look into submodules, nor at files that it was told to overlook.
        left_out = tag in _SPARSE and not os.path.lexists(root / path)
        if state.startswith(_SUBMODULE) or not (tag == _UNCHANGED or left_out):
            unsure.add(path)

    modes = {}
    for name in sorted(unsure):
        # A repository inside this one is listed with a slash.
        path, indexed = name.rstrip("/"), found.pop(name)
        place = root / path
        if place.is_symlink():
            found[path] = f"{_LINK} {blob_id(os.fsencode(place.readlink()))}"
        elif (place / ".git").exists():
            found[path] = f"{_SUBMODULE} {fingerprint(manifest(Repository.discover(place)))}"
        elif place.is_file():
            modes[path] = _mode(repository, place, indexed)
        elif place.is_dir() and indexed.startswith(_SUBMODULE):
            found[path] = indexed
    blobs = _hashes(repository, list(modes))
    return found | {path: f"{mode} {blobs[path]}" for path, mode in modes.items()}


def of_commit(repository: Repository, commit: str | None) -> Manifest:
    """Empty before the first commit, and for one that git has since thrown away."""
    if commit is None:
        return {}
    listing = repository.attempt("ls-tree", "-z", "-r", "--full-tree", "--end-of-options", commit)
    return {path: f"{mode} {blob}" for mode, blob, path in _IN_TREE.findall(listing.text)}


def differences(old: Mapping[str, str], new: Mapping[str, str]) -> Manifest:
    """The new state of each path that differs, which is "" for one that is gone."""
    return {
        path: new.get(path, "")
        for path in sorted({*old, *new})
        if old.get(path, "") != new.get(path, "")
    }


def _hashes(repository: Repository, paths: list[str]) -> dict[str, str]:
    """By git, so that line endings and filters count as they would in a commit. It writes none."""
    if not paths:
        return {}
    names = "".join(f'"{path.translate(_QUOTING)}"\n' for path in paths)
    stdin = names.encode(errors="surrogateescape")
    blobs = repository.git("hash-object", "--stdin-paths", stdin=stdin).split()
    return dict(zip(paths, blobs, strict=True))


def _mode(repository: Repository, file: Path, indexed: str) -> str:
    if "core.filemode" in repository.settings and not repository.enabled("core.filemode"):
        return indexed.partition(" ")[0] or _FILE
    return _EXECUTABLE if file.stat().st_mode & 0o100 else _FILE
