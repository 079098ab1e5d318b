"""`init`: the files that a team commits to start. It commits nothing, and undoes no one's edit."""

from collections.abc import Iterator

from gitmem import config, environment
from gitmem.checks.work_tree import own_policy
from gitmem.errors import GitmemError
from gitmem.recall import model
from gitmem.setup import codeowners, workflows
from gitmem.setup.results import Plan, Written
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
# Make it error to fail a pull request whose code breaks a learning's assertion.
broken_assertions: {config.Config.broken_assertions}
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
    directory = own_policy(project)[0].directory
    first = {config.FILE: _CONFIG, f"{directory}/README.md": _README}
    plans = [Plan({path: text for path, text in first.items() if not (root / path).exists()})]
    if owner is not None:
        plans.append(codeowners.plan(root, directory, owner))
    plans.append(workflows.plan(project, install_from))

    files = {path: text for plan in plans for path, text in plan.files.items()}
    encoded = {path: text.encode(errors="surrogateescape") for path, text in files.items()}
    Folder(PROJECT, root, directory).write(encoded)
    warnings = [warning for plan in plans for warning in plan.warnings]
    return Written(tuple(files), (*warnings, *_fetch_model()))


def init_user() -> Written:
    return Written(tuple(map(str, personal.create())), tuple(_fetch_model()))


def _fetch_model() -> Iterator[str]:
    try:
        if environment.matcher() == "hybrid":
            model.ensure()
    except GitmemError as error:
        yield f"{error.message}; until `gitmem sync` gets it, matching is by words alone"
