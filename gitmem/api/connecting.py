"""The verbs that wire an agent's client to this repository, and that serve it."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

from gitmem import environment
from gitmem.api.clone import Clone
from gitmem.errors import GitmemError

if TYPE_CHECKING:
    from gitmem.conversation.events import Event
    from gitmem.proposals.results import Proposal
    from gitmem.recall.results import Recall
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

    def hook(self, event: Event) -> str:
        """What to add to a conversation when this has happened in it: often nothing."""
        from gitmem.conversation import hooks

        return hooks.context_for(self._project(), event)

    def with_named(self, found: Recall, ids: Sequence[str]) -> Recall:
        """The result of a recall, with the learnings of these ids in full at its head."""
        from gitmem.conversation import lookup

        return lookup.with_named(self._project(), found, ids)

    def recent_proposals(self) -> list[Proposal]:
        """This clone's own, as last seen. It never asks the remote."""
        from gitmem.conversation import opening

        return opening.recent(self._project())

    def has_remote(self) -> bool:
        """Whether a proposal may have to travel."""
        return any(source.wiring.remote for source in self._project().sources)

    def stay_ready(self) -> None:
        """For a server to call now and then: sync if that is due, finish the index, load the model.

        Call it from a thread of its own, since a large index takes minutes.
        """
        from gitmem.conversation import refresh
        from gitmem.proposals import syncing
        from gitmem.recall import model

        refresh.if_old(self._project(), eager=True, serving=True)
        syncing.finish_index(self._project(), download=False)
        # A recall reports a model that does not load.
        with suppress(GitmemError):
            if environment.matcher() == "hybrid" and model.is_present():
                model.load()
