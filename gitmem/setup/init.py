"""`init`: the files that a team commits to start. It commits nothing, and overwrites nothing."""

from collections.abc import Iterator

from gitmem import config, environment
from gitmem.checks.work_tree import work_tree_policy
from gitmem.errors import GitmemError
from gitmem.recall import model
from gitmem.setup.results import Written
from gitmem.sources import personal
from gitmem.sources.folder import Folder
from gitmem.sources.project import Project
from gitmem.sources.shelf import PROJECT

_CONFIG = f"""\
# gitmem's policy. It takes effect once it is merged into the published branch.
format: {config.FORMAT}
directory: {config.Config.directory}
branch_prefix: {config.Config.branch_prefix}
max_open_proposals: {config.Config.max_open_proposals}
reviewers: []
"""
_README = """\
# What this team has learnt

Each Markdown file here is one learning, which coding agents recall when it applies to their task.
The first folder is its role, the first heading is its summary, and the rest is the detail.

Agents propose with `gitmem learn`. Nothing reaches them until a person merges it, so edit a
proposal freely: what you merge is what they get.
"""


def init(project: Project, *, owner: str | None = None, install_from: str | None = None) -> Written:
    root = project.repository.require_work_tree()
    directory = work_tree_policy(project)[0].directory
    wanted = {config.FILE: _CONFIG, f"{directory}/README.md": _README}
    files = {path: text.encode() for path, text in wanted.items() if not (root / path).exists()}
    Folder(PROJECT, root, directory).write(files)
    return Written(tuple(files), tuple(_fetch_model()))


def init_user() -> Written:
    return Written(tuple(map(str, personal.create())), tuple(_fetch_model()))


def _fetch_model() -> Iterator[str]:
    try:
        if environment.matcher() == "hybrid":
            model.ensure()
    except GitmemError as error:
        yield f"{error.message}; until `gitmem sync` gets it, matching is by words alone"
