"""What every group of verbs starts from."""

from pathlib import Path

from gitmem.git.repository import Repository
from gitmem.sources.project import Project


class Clone:
    def __init__(self, repository: Repository, folder: Path) -> None:
        self._repository = repository
        # Relative paths count from here, as they do for `git -C`.
        self._folder = folder

    @property
    def root(self) -> Path:
        """The top of the work tree, or the git folder of a bare repository."""
        return self._repository.root

    def _project(self) -> Project:
        return Project(self._repository.reopened())
