import json
import signal
from urllib.parse import urlsplit

import pytest

from gitmem.dashboard.app import ROUTES
from tests.support.sites import RETRY
from tests.support.web import request, visit

NEW = dict(zip(("summary", "detail"), RETRY, strict=True))


def test_nothing_answers_without_the_key(address, team):
    root = address.partition("/?")[0]
    places = [(method, path.replace("{name:path}", "wal")) for method, path, _ in ROUTES]
    for method, path in [*places, ("GET", "/static/base.css")]:
        for query in ("", "?key=", "?key=wr%C3%B6ng"):
            answer = request(method, root + path + query, data=NEW)
            assert answer.status_code == 403, path
            assert "SQLite" not in answer.text
    assert team.branches() == []


def test_the_host_and_the_origin_must_be_its_own(address, team):
    port, new = urlsplit(address).port, address.replace("/?", "/new?")
    foreign = [
        {"Host": f"other.example:{port}"},
        {"Host": f"other.example:{port}", "Origin": f"http://other.example:{port}"},
        {"Origin": "https://other.example"},
        {"Origin": "http://127.0.0.1"},
        {"Origin": "null"},
    ]
    for headers in foreign:
        assert request("GET", address, headers=headers).status_code == 403
        assert request("POST", new, headers=headers, data=NEW).status_code == 403
    assert team.branches() == []

    own = {"Host": f"localhost:{port}", "Origin": f"http://localhost:{port}"}
    assert request("POST", new, headers=own, data=NEW).ok
    assert len(team.branches()) == 1


def test_every_answer_has_the_strict_policy_and_sets_no_cookie(address):
    for place in (address, address + "0", address.replace("/?", "/nothing?")):
        headers = request("GET", place).headers
        assert headers["Content-Security-Policy"].startswith("default-src 'none'")
        assert "unsafe" not in headers["Content-Security-Policy"]
        assert headers["Referrer-Policy"] == "same-origin"
        assert "Set-Cookie" not in headers


def test_no_get_changes_anything(address, team, clone, reviewer):
    proposal = clone.memory.learn(*RETRY).proposal
    commit, before = team.remote.git("rev-parse", proposal.branch), team.remote.git("show-ref")
    root, key = address.split("/?")
    values = NEW | {"commit": commit, "reason": "Because", "task": "sqlite"}
    for _, path, _ in ROUTES:
        name = "wal" if path.startswith(("/learnings", "/edit", "/retire")) else proposal.id
        answer = request("GET", f"{root}{path.replace('{name:path}', name)}?{key}", params=values)
        assert answer.status_code in (200, 404), path

    assert team.remote.git("show-ref") == before
    assert reviewer.git("status", "--porcelain") == ""
    assert reviewer.memory.dossier("wal").times_recalled == 0


def test_a_form_past_the_limit_is_refused_by_name(address):
    answer = request("POST", address.replace("/?", "/new?"), data={"detail": "x" * 9_000_000})
    assert (answer.status_code, "limit of 8 MiB" in answer.text) == (400, True)


@pytest.mark.parametrize("flags", [(), ("--json",)])
def test_the_command_prints_its_address_first_and_stops_on_ctrl_c(solo, flags):
    def interruptible():
        # A test run that was started in the background ignores the signal, and would pass that on.
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    arguments = ("dashboard", "--port", 0, "--no-open", *flags)
    with solo.spawn(*arguments, preexec_fn=interruptible) as child:
        try:
            line = child.stdout.readline().strip()
            address = json.loads(line)["url"] if flags else line
            assert urlsplit(address).hostname == "127.0.0.1"
            assert "No learnings yet" in visit(address).text
        finally:
            child.send_signal(signal.SIGINT)
        out, err = child.communicate(timeout=120)
    assert (child.returncode, out) == (130, "")
    assert "Traceback" not in err
    assert "key=" not in err


def test_a_port_that_cannot_be_had_is_a_clear_error(address, reviewer):
    taken = reviewer.error("dashboard", "--no-open", "--port", urlsplit(address).port)
    assert "already in use" in taken["message"]
    assert "65535" in reviewer.error("dashboard", "--port", 70000, code=2)["message"]
