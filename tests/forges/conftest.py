from types import SimpleNamespace

import pytest

from tests.support import gitea as real
from tests.support.sites import GiteaSite, GitHubSite, PlainSite


@pytest.fixture(scope="session")
def gitea_server():
    with real.running() as server:
        yield server


@pytest.fixture
def git(tmp_path):
    return PlainSite(tmp_path)


@pytest.fixture
def github(tmp_path):
    site = GitHubSite(tmp_path)
    yield site
    site.stop()


@pytest.fixture
def gitea(tmp_path, gitea_server):
    return GiteaSite(tmp_path, gitea_server)


@pytest.fixture(params=["git", "github", "gitea"])
def site(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def bot(github):
    return github.member("bot")


@pytest.fixture
def pauses(monkeypatch):
    """The waits between requests, which are noted and not waited."""
    waited = []
    monkeypatch.setattr(
        "gitmem.forges.http.time", SimpleNamespace(sleep=waited.append, time=lambda: 1000)
    )
    return waited
