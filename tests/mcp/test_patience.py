from threading import Event

from gitmem.errors import Conflict
from gitmem.mcp import patience


def test_a_call_that_was_slow_for_local_reasons_still_gives_its_own_answer(monkeypatch):
    compiled = Event()
    real_wait, pauses = patience.wait, iter([0, 120])
    monkeypatch.setattr(patience, "wait", lambda calls, _: real_wait(calls, next(pauses)))

    def without_remote():
        compiled.set()
        return "queued"

    answer = patience.Patience().answer(lambda: compiled.wait(120) and "proposed", without_remote)
    assert answer == "proposed"


def test_a_call_that_cannot_do_without_the_remote_is_waited_for(monkeypatch):
    tried = Event()
    monkeypatch.setattr(patience, "_seconds", lambda: 0)

    def without_remote():
        tried.set()
        raise Conflict("the remote is slow to answer")

    answer = patience.Patience().answer(lambda: tried.wait(120) and "revised", without_remote)
    assert answer == "revised"
