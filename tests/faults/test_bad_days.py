"""A full disk, a hanging remote and a rejected push: a clear message, and nothing lost."""

import socket

import pytest

from tests.support.clones import note

WAL = ("Open SQLite in WAL mode", "Without it, the report job blocks every write.")


def no_room():
    import resource

    resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))


def hook(repository, name, script):
    file = repository.path / repository.git("rev-parse", "--git-path", f"hooks/{name}")
    file.parent.mkdir(exist_ok=True)
    file.write_text(f"#!/bin/sh\n{script}\n")
    file.chmod(0o755)
    return file


def assert_sync_sends_it(team, clone):
    assert len(clone.json("sync")["sent"]) == len(team.remote.branches()) == 1


def test_on_a_full_disk_learn_says_so_and_what_was_queued_survives(team, clone, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("GITMEM_OFFLINE", "1")
        clone.json("learn", *WAL)

    ran = clone.process("learn", "Deploy on Tuesdays", "Fridays are thin.", preexec_fn=no_room)

    assert (ran.code, "disk" in ran.err) == (1, True), ran
    assert_sync_sends_it(team, clone)


def test_on_a_full_disk_recall_still_answers(solo):
    solo.commit({"knowledge/wal.md": note(*WAL)})

    ran = solo.process("recall", "sqlite report job blocks", preexec_fn=no_room)

    assert (ran.code, "[wal]" in ran.out) == (0, True), ran


def test_on_a_full_disk_here_leaves_the_file_as_it_was(solo):
    solo.commit({"knowledge/wal.md": note(*WAL)})

    ran = solo.process("update", "wal", "--impact", "1", "--here", preexec_fn=no_room)

    assert (ran.code, "disk" in ran.err) == (1, True), ran
    assert solo.git("status", "--short") == ""


@pytest.mark.parametrize("scheme", ["git", "http"])
def test_a_hanging_remote_queues_the_proposal(team, clone, monkeypatch, scheme):
    with socket.create_server(("127.0.0.1", 0)) as deaf, monkeypatch.context() as patch:
        patch.setenv("GITMEM_TIMEOUT", "0.5")
        clone.git("remote", "set-url", "origin", f"{scheme}://127.0.0.1:{deaf.getsockname()[1]}/x")

        outcome = clone.json("learn", *WAL)

        assert (outcome["status"], "no answer" in outcome["reason"]) == ("queued", True)
        assert clone.error("sync", code=4)["kind"] == "network"
    clone.git("remote", "set-url", "origin", team.remote.path)
    assert_sync_sends_it(team, clone)


@pytest.mark.parametrize("name", ["pre-receive", "pre-push"])
def test_a_rejected_push_queues_the_proposal_with_the_reason(team, clone, name):
    refusing = hook(clone if name == "pre-push" else team.remote, name, "echo Frozen >&2; exit 1")

    outcome = clone.json("learn", *WAL)

    assert (outcome["status"], "Frozen" in outcome["reason"]) == ("queued", True), outcome
    refusing.unlink()
    assert_sync_sends_it(team, clone)
