import pytest


@pytest.fixture
def propose(solo):
    """Commits on a new branch, and the JSON of their check against main."""

    def run(*commits, branch="topic"):
        solo.git("checkout", "-b", branch, "main")
        for files in commits:
            solo.commit(files)
        ran = solo.run("check", "--base", "main", "--json")
        assert ran.code == (0 if ran.json["ok"] else 1)
        return ran.json

    return run
