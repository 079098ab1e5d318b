import threading
from base64 import b64decode
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from gitmem.errors import AuthError, Conflict, GitError, NetworkError
from gitmem.git.remote import Remote
from gitmem.git.repository import Repository


def origin(clone, token=None):
    url = clone.git("config", "remote.origin.url")
    return Remote(Repository.discover(clone.path), "origin", url, token and (lambda: token))


def hook(repository, name, script):
    file = repository.path / repository.git("rev-parse", "--git-path", f"hooks/{name}")
    file.parent.mkdir(exist_ok=True)
    file.write_text(f"#!/bin/sh\n{script}\n")
    file.chmod(0o755)


def test_a_push_never_overwrites_a_commit_that_it_has_not_seen(team, clone):
    seen = clone.git("rev-parse", "HEAD")
    theirs = team.publish({"theirs.txt": "Theirs\n"})
    with pytest.raises(Conflict):
        origin(clone).push("refs/heads/main", seen, clone.commit({"ours.txt": "Ours\n"}))
    assert team.remote.git("rev-parse", "main") == theirs


def test_a_fetch_leaves_the_users_tracking_branch_alone(team, clone):
    before = clone.git("rev-parse", "origin/main")
    after = team.publish({"new.txt": "New\n"})
    origin(clone).fetch(["+refs/heads/main:refs/gitmem/copy"])
    assert clone.git("rev-parse", "origin/main", "refs/gitmem/copy").split() == [before, after]


def test_a_server_that_refuses_a_push_is_quoted(team, clone):
    hook(team.remote, "pre-receive", "echo Branches need a ticket >&2; exit 1")
    with pytest.raises(GitError, match="Branches need a ticket"):
        origin(clone).push("refs/heads/topic", "", "HEAD")


def test_a_push_hook_that_hangs_is_ended_unless_hooks_are_off(team, clone, monkeypatch):
    hook(clone, "pre-push", "sleep 600")
    origin(clone).push("refs/heads/first", "", "HEAD", run_hooks=False)
    monkeypatch.setenv("GITMEM_TIMEOUT", "0.2")
    with pytest.raises(NetworkError, match="no answer"):
        origin(clone).push("refs/heads/second", "", "HEAD")
    assert team.remote.branches("") == ["first", "main"]


def test_the_token_reaches_its_host_and_is_in_no_argument_or_message(clone, tmp_path, monkeypatch):
    passwords = []

    class Refusing(BaseHTTPRequestHandler):
        def do_GET(self):
            passwords.append(b64decode(self.headers.get("Authorization", "")[6:]).decode())
            self.send_response(401)
            self.send_header("WWW-Authenticate", 'Basic realm="git"')
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Refusing) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        clone.git("config", "remote.origin.url", f"http://127.0.0.1:{server.server_port}/a/b.git")
        monkeypatch.setenv("GIT_TRACE", str(trace := tmp_path / "every-command"))
        with pytest.raises(AuthError) as refusal:
            origin(clone, "the-token").advertised()
        server.shutdown()
    assert "x-access-token:the-token" in passwords
    assert "remote-http" in trace.read_text()
    assert "the-token" not in trace.read_text() + refusal.value.message
