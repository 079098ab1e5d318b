"""Which forge a remote is on, and which token may go there."""

import os

import pytest

from gitmem.errors import AuthError, UsageError
from gitmem.forges import credentials
from gitmem.forges.hosts import host_of
from gitmem.forges.wiring import Wiring
from gitmem.git.repository import Repository
from tests.support.clones import Clone

CLOUD = ("github", "https://api.github.com")


@pytest.fixture
def wiring_for(tmp_path, monkeypatch):
    clone = Clone.create(tmp_path / "clone")
    gh = tmp_path / "gh"
    gh.write_text('#!/bin/sh\necho "${GH_TOKEN:-stored-for-$4}"\n')
    gh.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
    repository = Repository.discover(clone.path)

    def make(url, **variables):
        clone.git("config", "remote.origin.url", url)
        for name, value in variables.items():
            monkeypatch.setenv(name, value)
        return Wiring.of_project(repository.reopened())

    return make


def token_of(wiring):
    return credentials.for_api(wiring, host_of(wiring))


def test_the_forge_and_its_api_follow_from_the_remotes_url(wiring_for):
    expected = {
        "https://github.com/acme/widgets": CLOUD,
        "git@github.com-work:acme/widgets.git": CLOUD,
        "ssh://git@ssh.github.com:443/acme/widgets.git": CLOUD,
        "https://acme.ghe.com/acme/widgets": ("github", "https://api.acme.ghe.com"),
        "ssh://git@github.acme.example:22/a/b": ("github", "https://github.acme.example/api/v3"),
        "git@codeberg.org:acme/widgets.git": ("gitea", "https://codeberg.org/api/v1"),
        "http://gitea.example:3000/git/a/b": ("gitea", "http://gitea.example:3000/git/api/v1"),
        "https://gitlab.com/acme/group/widgets.git": ("git", ""),
        "/srv/git/widgets.git": ("git", ""),
    }
    hosts = {url: host_of(wiring_for(url)) for url in expected}
    assert {url: (host.forge, host.api_url) for url, host in hosts.items()} == expected


@pytest.mark.parametrize(
    "setting",
    [{"GITMEM_FORGE": "gitlab"}, {"GITMEM_API_URL": "ftp://a"}, {"GITMEM_API_URL": "http://a:b@c"}],
)
def test_a_bad_setting_is_refused_with_an_example(wiring_for, setting):
    with pytest.raises(UsageError) as refusal:
        host_of(wiring_for("https://github.com/acme/widgets", **setting))
    assert "for example" in refusal.value.hint


def test_tokens_are_tried_in_order(wiring_for):
    url = "https://github.com/acme/widgets"
    assert token_of(wiring_for(url)) == "stored-for-github.com"
    assert token_of(wiring_for(url, GITHUB_TOKEN="third")) == "third"
    assert token_of(wiring_for(url, GH_TOKEN="second")) == "second"
    assert token_of(wiring_for(url, GITMEM_TOKEN="first")) == "first"


def test_a_token_for_github_com_goes_to_no_other_host(wiring_for):
    enterprise = "https://github.acme.example/acme/widgets"
    assert token_of(wiring_for(enterprise, GH_TOKEN="cloud")) == "stored-for-github.acme.example"
    assert token_of(wiring_for(enterprise, GH_ENTERPRISE_TOKEN="own")) == "own"
    assert token_of(wiring_for("https://codeberg.org/acme/widgets")) is None


def test_the_projects_token_follows_a_source_on_the_same_host_only(wiring_for):
    project = wiring_for("https://gitea.example/acme/widgets", GITMEM_TOKEN="ours")
    expected = {
        "https://gitea.example/acme/knowledge": "ours",
        "http://gitea.example/acme/knowledge": None,
        "https://gitea.example:8443/acme/knowledge": None,
        "https://gitea.example.org/acme/knowledge": None,
    }
    repository = project.remote.repository
    assert {url: token_of(project.for_source(repository, url)) for url in expected} == expected


def test_a_token_with_a_line_break_is_refused_without_being_repeated(wiring_for):
    with pytest.raises(AuthError) as refusal:
        token_of(wiring_for("https://github.com/acme/widgets", GITMEM_TOKEN="first\nsecond"))
    assert "first" not in refusal.value.message
