"""`check` without a base: the directory as it lies in the work tree."""

from typing import Any

from gitmem import config
from gitmem.checks import neighbours, secrets
from gitmem.checks.changes import check_changes
from gitmem.checks.report import Report
from gitmem.config import Config
from gitmem.errors import GitError, NotFound, Refused
from gitmem.findings import Finding
from gitmem.git.entries import Entry
from gitmem.model import layout
from gitmem.model.wording import counted
from gitmem.sources.folder import Folder
from gitmem.sources.project import Project
from gitmem.sources.shelf import PROJECT, LooseFiles


def check_work_tree(project: Project) -> Report:
    policy, findings = work_tree_policy(project)
    folder = project.work_tree(policy.directory)
    nothing = LooseFiles(PROJECT, policy.directory, {})
    checked = check_changes(nothing, folder, folder.files, policy)
    findings += checked.findings
    findings += neighbours.findings(neighbours.among(list(checked.learnings.values())))
    count = sum(not layout.is_companion(path) for path in folder.files)
    return Report.of(
        findings, count, f"{counted(count, 'file')} in {policy.directory}/ of the work tree"
    )


def work_tree_policy(project: Project) -> tuple[Config, list[Finding]]:
    """The published policy, or the work tree's where none is published; and its file's faults."""
    root = project.repository.require_work_tree()
    settings, findings = dict[str, Any](), list[Finding]()
    if (root / config.FILE).is_file():
        data = Folder(PROJECT, root, "").read(Entry(config.FILE, ""))
        settings, findings = config_findings(data)
    try:
        published = project.own.snapshot
    except (GitError, NotFound):
        return Config.from_json(settings), findings
    return published.config if published.commit else Config.from_json(settings), findings


def config_findings(data: bytes) -> tuple[dict[str, object], list[Finding]]:
    try:
        settings, findings = config.read_settings(data)
    except Refused as refusal:
        return {}, list(refusal.findings)
    return settings, [secrets.redacted(finding) for finding in findings]
