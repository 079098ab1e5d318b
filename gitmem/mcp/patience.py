"""Answering an agent even though the remote does not."""

import threading
from collections.abc import Callable
from concurrent.futures import Future, wait

from gitmem import environment
from gitmem.errors import GitmemError
from gitmem.sources import source

# In seconds: enough for a call that turns out not to need the remote.
_MOMENT = 0.25


class Patience:
    """A call that takes too long goes on in the background, and the agent is told `queued`."""

    def __init__(self) -> None:
        self._overdue: Future[object] | None = None

    def answer(self, call: Callable[[], object], without_remote: Callable[[], object]) -> object:
        # A remote that hangs is waited for only once.
        known_slow = self._overdue is not None and not self._overdue.done()
        pause = _MOMENT if known_slow else _seconds() / 2
        running = _in_background(call)
        if wait([running], pause).done:
            return running.result()
        try:
            # Safe, since a proposal made twice is one proposal.
            with source.deferred():
                provisional = without_remote()
        except GitmemError:
            return running.result()
        # Until now the delay may have been local, as when the secret scanner first compiles.
        if wait([running], pause).done:
            return running.result()
        self._overdue = running
        return provisional


def _seconds() -> float:
    """Five by default, which is enough for a forge in good health."""
    return environment.time_limit() / 4


def _in_background(call: Callable[[], object]) -> Future[object]:
    future: Future[object] = Future()

    def work() -> None:
        try:
            future.set_result(call())
        except Exception as error:
            future.set_exception(error)

    threading.Thread(target=work, daemon=True).start()
    return future
