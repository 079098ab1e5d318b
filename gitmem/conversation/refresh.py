"""Keeping a clone current with no daemon: a `sync` in a short-lived process, now and then."""

import subprocess
import sys
import time
from datetime import datetime

from gitmem import environment
from gitmem.errors import GitmemError
from gitmem.sources.project import Project

OLD_AFTER_SECONDS = 15 * 60
_MEMO = "refresh"


def if_old(project: Project, *, eager: bool) -> bool:
    """Never raises and never waits: the caller has an answer to give."""
    try:
        return _is_due(project, eager) and _spawn(project)
    except (GitmemError, OSError, ValueError, TypeError):
        return False


def _is_due(project: Project, eager: bool) -> bool:
    own = project.own
    if not environment.auto_sync() or not project.repository.writable:
        return False
    if own.wiring.remote is None and not project.config.sources:
        return False
    # An attempt counts too, so that a dead remote is not tried on every command.
    times = [own.memos.get(_MEMO).get("attempted")]
    if fetched := own.last_fetch.get("at"):
        times.append(datetime.fromisoformat(fetched).timestamp())
    elif times == [None] and not eager:
        first_use = own.memos.get(_MEMO).get("first_use")
        if first_use is None:
            own.memos.put(_MEMO, {"first_use": (first_use := time.time())})
        times.append(first_use)
    return not any(0 <= time.time() - then < OLD_AFTER_SECONDS for then in times if then)


def _spawn(project: Project) -> bool:
    project.own.memos.put(_MEMO, {"attempted": time.time()})
    # -P keeps a folder called gitmem in the repository from being imported in our place.
    command = [sys.executable, "-P", "-m", "gitmem", "-C", str(project.repository.root), "sync"]
    quiet = subprocess.DEVNULL
    process = subprocess.Popen(
        command, stdin=quiet, stdout=quiet, stderr=quiet, start_new_session=True
    )
    # It is meant to outlive us. This keeps Popen from warning of that.
    process.returncode = 0
    return True
