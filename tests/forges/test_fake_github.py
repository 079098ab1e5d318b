"""Every test's traffic with the fake is validated as it ends. These show that that can fail."""

import os
from dataclasses import replace

import pytest

from tests.support.github import description
from tests.support.sites import WAL


def test_the_description_accepts_real_traffic_and_catches_what_github_would_not(github, bot):
    if not description.FILE.exists():
        missing = pytest.fail if os.environ.get("TESTS_NEED_EVERY_PROGRAM") else pytest.skip
        missing("GitHub's OpenAPI description is not installed; .ci/run installs it")
    bot.json("learn", *WAL)
    (opening,) = github.api.seen("POST .*/pulls")
    assert description.faults(opening) == []
    for wrong in (
        {"path": "/repos/acme/widgets/pull"},
        {"query": {"limit": "50"}},
        {"body": {"title": "No head"}},
        {"body": opening.body | {"labels": []}},
        {"status": 409},
        {"reply": opening.reply | {"number": "1"}},
    ):
        assert description.faults(replace(opening, **wrong)), wrong
