"""Where a learning goes: the project, another source, or the personal store."""

import re
from dataclasses import dataclass

from gitmem.config import Config
from gitmem.errors import GitmemError, NotFound, UsageError
from gitmem.git import worktree
from gitmem.model.learning import Learning
from gitmem.sources import personal
from gitmem.sources.folder import Folder
from gitmem.sources.project import Project
from gitmem.sources.shelf import PROJECT, USER, Shelf
from gitmem.sources.source import Source

AUTO = "auto"
_ABOUT_US = re.compile(
    r"\b(?:we|our|this (?:repo|repository|project|codebase|service|team))\b", re.IGNORECASE
)
_NAME = re.compile(r"[\w.-]+(?:/[\w.-]+)*")
_IDENTIFIER = re.compile(r"[A-Za-z]\w*_\w+|[a-zA-Z]*[a-z][A-Z][a-z]\w*")


@dataclass(frozen=True)
class Scope:
    """A change to a `Folder` is saved at once. One to a source's snapshot becomes a proposal."""

    name: str
    shelf: Shelf
    policy: Config
    source: Source | None = None

    @property
    def folder(self) -> Folder | None:
        return self.shelf if isinstance(self.shelf, Folder) else None


def named(project: Project, name: str, *, here: bool = False) -> Scope:
    if here and name != PROJECT:
        raise UsageError("--here writes to this project's work tree, so it takes no other scope")
    if here:
        return Scope(PROJECT, project.work_tree(), project.config)
    if name == USER:
        if (store := personal.store()) is None:
            raise NotFound("there is no personal store yet", "make it with: gitmem init --user")
        return Scope(USER, store, Config())
    source = project.source(name)
    if source.snapshot.commit is None:
        # Without its configuration there is no telling where the file belongs.
        try:
            with source.exclusive():
                source.fetch()
        except GitmemError as error:
            source.snapshot.warnings.append(error.message)
    return Scope(name, source.snapshot, source.snapshot.config, source)


def automatic(project: Project, learning: Learning) -> str:
    """Personal only if there is a store, and nothing ties the learning to this project."""
    if personal.store() is not None and not _names_project(project, learning):
        return USER
    return project.config.default_scope


def _names_project(project: Project, learning: Learning) -> bool:
    for_a_team = (
        learning.paths,
        learning.assertions,
        learning.environments,
        learning.consolidated_from,
    )
    text = "\n".join(
        [
            learning.summary,
            learning.detail,
            learning.when,
            learning.description,
            *learning.evidence,
            *learning.tags,
        ]
    )
    repository = project.repository
    if any(for_a_team) or learning.always or _ABOUT_US.search(text) or repository.work_tree is None:
        return True
    remote = project.own.wiring.remote
    own = {
        repository.root.name.lower(),
        remote.address.path.rpartition("/")[2].lower() if remote else "",
    }
    for path in worktree.files(repository):
        steps = path.lower().split("/")
        own.update("/".join(steps[:length]) for length in range(2, len(steps) + 1))
        own.update(f"{step}/" for step in steps[:-1])
        own.add(steps[-1])
    names = [name.removeprefix("./").rstrip(".") for name in _NAME.findall(text)]
    if own & {*map(str.lower, names), *re.findall(r"[\w.-]+/(?!\w)", text.lower())}:
        return True
    identifiers = "\n".join(sorted(set(_IDENTIFIER.findall(text)))[:50])
    search = ("grep", "-q", "-w", "-F", "-I", "-f", "-")
    return bool(identifiers) and repository.attempt(*search, stdin=identifiers.encode()).ok
