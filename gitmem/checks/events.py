"""The commits that a GitHub Actions event is about, fetched into a checkout that lacks them."""

import json
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from gitmem.checks.ranges import is_cut_short
from gitmem.errors import UsageError
from gitmem.sources.source import Source

_COMMIT = re.compile(r"(?!0{40})[0-9a-f]{40}")
# Most changes are short, and a large repository's whole history takes minutes to fetch.
_DEEPENINGS = ("--depth=50", "--depth=1000", "--unshallow")


def fetch_range(source: Source, event_file: Path) -> tuple[str, str] | tuple[None, None]:
    """The base and the head; or neither, when the whole directory is to be checked."""
    repository = source.repository
    checked_out = repository.require("HEAD", "HEAD")
    try:
        event = json.loads(event_file.read_bytes())
        base, head = _ends(event, checked_out, repository.objects.commit(checked_out).parents)
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        cause = "--event must name the JSON file of a GitHub Actions event"
        raise UsageError(cause, 'for example, --event "$GITHUB_EVENT_PATH"') from None
    if not (_COMMIT.fullmatch(base) and _COMMIT.fullmatch(head)):
        return None, None

    remote = source.wiring.remote
    for deepening in _DEEPENINGS:
        present = repository.resolve(base) and repository.resolve(head)
        if remote is None or (present and not is_cut_short(repository, base, head)):
            break
        is_shallow = (repository.common_dir / "shallow").exists()
        remote.fetch([base, head], *([deepening] if is_shallow else []))
    return base, head


def _ends(event: Mapping[str, Any], checked_out: str, parents: tuple[str, ...]) -> tuple[str, str]:
    if request := event.get("pull_request"):
        head = str(request["head"]["sha"])
        # GitHub's trial merge is what would be published, and the event's base may be older.
        if parents[1:] == (head,):
            return parents[0], checked_out
        return str(request["base"]["sha"]), head
    if group := event.get("merge_group"):
        return str(group["base_sha"]), str(group["head_sha"])
    if event.get("forced"):
        # What the branch held before may be gone.
        return "", ""
    return str(event.get("before")), str(event.get("after"))
