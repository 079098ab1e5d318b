"""Small facts that save work, such as what the last fetch saw. Losing one does no harm."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any

from gitmem.errors import GitError
from gitmem.state.files import write_atomically


class Memos:
    def __init__(self, state: Path) -> None:
        self._folder = state / "memos"

    def get(self, name: str) -> dict[str, Any]:
        try:
            memo = json.loads((self._folder / f"{name}.json").read_bytes())
        except (OSError, ValueError):
            return {}
        return memo if isinstance(memo, dict) else {}

    def put(self, name: str, memo: dict[str, Any]) -> None:
        with suppress(GitError):
            write_atomically(
                self._folder / f"{name}.json", json.dumps(memo).encode(), durable=False
            )
