"""The verbs that wire an agent's client to this repository."""

from __future__ import annotations

from typing import TYPE_CHECKING

from gitmem.api.clone import Clone

if TYPE_CHECKING:
    from gitmem.setup.results import Written


class Connecting(Clone):
    def connect(self, client: str, *, hooks: str = "start") -> Written:
        """Write the files that make a client use gitmem. `hooks` is none, start or all."""
        from gitmem.setup import clients

        return clients.connect(self._repository, client, hooks)

    def disconnect(self, client: str) -> Written:
        """Undo `connect`."""
        from gitmem.setup import clients

        return clients.disconnect(self._repository, client)
