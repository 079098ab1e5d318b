from tests.support.clones import run


def test_demo_runs_the_whole_loop(hybrid):
    steps = run("demo", "--json").json["steps"]

    proposed, secret, before, checked, merged, after, silent = (step["output"] for step in steps)
    assert proposed.startswith("proposed: knowledge/backend/")
    assert secret.startswith("error: secret")
    assert before == silent == "No learning applies."
    assert checked.startswith("ok")
    assert merged == "merged"
    assert "database is locked" in after


def test_demo_ignores_the_settings_of_the_users_own_project(monkeypatch):
    monkeypatch.setenv("GITMEM_REMOTE", "upstream")
    monkeypatch.setenv("GITMEM_FORGE", "github")

    assert run("demo").code == 0
