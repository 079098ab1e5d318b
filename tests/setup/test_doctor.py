"""`doctor` on plain git. tests/forges/ has it on forges with branch rules."""

from tests.support.clones import Clone, note
from tests.support.sites import WAL


def examined(clone):
    diagnosis = clone.json("doctor")
    return diagnosis["approval"], {check["name"]: check for check in diagnosis["checks"]}


def test_on_plain_git_it_ends_by_saying_that_approval_is_a_convention(team, clone):
    team.publish({"knowledge/wal.md": note(*WAL)})
    clone.json("connect", "cursor")
    approval, checks = examined(clone)
    assert approval == "convention"
    assert [name for name, check in checks.items() if not check["ok"]] == ["review"]
    assert "1 learning" in checks["index"]["message"]
    assert "cursor" in checks["clients"]["message"]
    assert clone.run("doctor").out.splitlines()[-1].startswith("Approval is only a convention")


def test_on_a_host_with_no_api_it_cannot_tell_and_shows_no_password(team, clone):
    clone.git("config", "remote.origin.url", url := "https://me:hunter2@git.example/a/b.git")
    clone.git("config", f"url.{team.remote.path}.insteadOf", url)
    approval, checks = examined(clone)
    assert approval == "unknown"
    assert "(https://git.example/a/b.git)" in checks["remote"]["message"]


def test_one_fault_does_not_hide_the_others_and_each_has_its_fix(team, clone, monkeypatch):
    team.publish({".gitmem.yaml": "max_open_proposals: many\n", "knowledge/a.md": "---\n[\n---\n"})
    clone.json("sync")
    clone.git("remote", "add", "upstream", team.folder / "upstream.git")
    team.remote.path.rename(team.folder / "away")
    clone.json("learn", *WAL)
    monkeypatch.setenv("GITMEM_MATCHER", "hybrid")
    _, checks = examined(clone)
    for name in ("remote", "upstream", "configuration", "model", "index", "outbox", "clients"):
        assert (checks[name]["ok"], bool(checks[name]["hint"])) == (False, True), name


def test_it_works_before_the_first_commit_and_with_a_bad_setting(tmp_path, monkeypatch):
    empty = Clone.create(tmp_path / "empty")
    assert "first commit" in examined(empty)[1]["remote"]["hint"]
    monkeypatch.setenv("GITMEM_FORGE", "gitlab")
    approval, checks = examined(empty)
    assert (approval, checks["remote"]["ok"]) == ("unknown", False)
