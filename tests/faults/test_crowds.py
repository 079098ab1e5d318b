"""Many processes at once lose nothing and double nothing."""

import json

import pytest

CROWD = 16
SUBJECTS = ["billing", "search", "mail", "export", "upload", "login", "audit", "backup"]


@pytest.mark.parametrize("clones", [1, CROWD])
def test_sixteen_processes_propose_eight_learnings_twice_each(team, clones):
    homes = [team.clone(f"agent-{number}") for number in range(clones)]
    texts = [(f"The {it} worker needs a restart", f"It caches {it} settings.") for it in SUBJECTS]
    children = [
        homes[number % clones].spawn("learn", *texts[number // 2], "--json")
        for number in range(CROWD)
    ]
    outcomes = [json.loads(child.communicate(timeout=300)[0]) for child in children]

    assert {outcome["status"] for outcome in outcomes} <= {"proposed", "deduped"}
    if clones == 1:
        assert [outcome["status"] for outcome in outcomes].count("proposed") == len(SUBJECTS)
    branches = team.remote.branches()
    files = [team.remote.git("diff", "--name-only", "main", branch) for branch in branches]
    assert sorted(files) == sorted({outcome["path"] for outcome in outcomes})
    assert len(files) == len(SUBJECTS)
    listed = homes[0].json("proposals")["proposals"]
    assert sorted((it["branch"], it["state"]) for it in listed) == [(it, "open") for it in branches]
