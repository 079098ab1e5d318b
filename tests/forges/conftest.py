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
