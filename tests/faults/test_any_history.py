"""Whatever clones and reviewers do, recall returns only what is merged and active."""

import itertools
from contextlib import suppress

from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from gitmem import Conflict, NotFound, Refused
from tests.support.clones import Team, note

TOPICS = ("billing", "search", "mail")
clones, choices = st.integers(0, 1), st.integers(0, 5)


class Teamwork(RuleBasedStateMachine):
    """Every learning is always-apply, so a recall shows all that a clone would ever return."""

    def __init__(self, folder):
        super().__init__()
        self.team = Team(folder)
        self.team.publish({"knowledge/first.md": note("First", "Version 0.", always=True)})
        self.clones = [self.team.clone(name) for name in ("one", "two")]
        self.memories = [clone.memory for clone in self.clones]
        self.versions = itertools.count(1)
        self.approved = {self.team.remote.git("rev-parse", "main")}

    def pick(self, clone, choice):
        known = self.memories[clone].list(status="all").learnings
        return known[choice % len(known)].id

    def branch(self, choice):
        branches = self.team.remote.branches()
        return branches[choice % len(branches)]

    @rule(clone=clones, topic=st.sampled_from(TOPICS))
    def propose(self, clone, topic):
        self.memories[clone].learn(f"Restart {topic}", f"It caches {topic} rows.", always=True)

    @rule(clone=clones, choice=choices)
    def edit(self, clone, choice):
        with suppress(Conflict):
            detail = f"Version {next(self.versions)}."
            self.memories[clone].update(self.pick(clone, choice), detail=detail)

    @rule(clone=clones, choice=choices)
    def retire(self, clone, choice):
        with suppress(Conflict):
            self.memories[clone].retire(self.pick(clone, choice), "No longer true")

    @precondition(lambda self: self.team.remote.branches())
    @rule(clone=clones, choice=choices, reword=st.booleans())
    def merge(self, clone, choice, reword):
        memory, branch = self.memories[clone], self.branch(choice)
        with suppress(Conflict, NotFound, Refused):
            files = memory.review(branch).files if reword else ()
            memory.approve(branch, edits={it.path: f"{it.new}Checked.\n" for it in files})
            self.approved.add(self.team.remote.git("rev-parse", "main"))

    @precondition(lambda self: self.team.remote.branches())
    @rule(clone=clones, choice=choices)
    def decline(self, clone, choice):
        with suppress(Conflict):
            self.memories[clone].decline(self.branch(choice), "Not useful")

    @rule(clone=clones, by_git=st.booleans())
    def sync(self, clone, by_git):
        self.clones[clone].git("fetch") if by_git else self.memories[clone].sync()
        assert self.memories[clone].recall().published == self.team.remote.git("rev-parse", "main")

    @invariant()
    def recall_returns_exactly_what_is_merged_and_active(self):
        remote = self.team.remote
        for memory in self.memories:
            result = memory.recall()
            assert result.published in self.approved
            paths = remote.git("ls-tree", "-r", "--name-only", result.published, "knowledge")
            texts = {
                path: remote.git("show", f"{result.published}:{path}") for path in paths.split()
            }
            active = {
                path: text.rpartition("\n\n")[2]
                for path, text in texts.items()
                if "status: retired" not in text
            }
            assert {it.path: it.detail for it in result.learnings} == active


def test_recall_returns_only_what_is_merged_and_active(tmp_path_factory):
    limits = settings(
        max_examples=3,
        stateful_step_count=25,
        derandomize=True,
        deadline=None,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    run_state_machine_as_test(lambda: Teamwork(tmp_path_factory.mktemp("team")), settings=limits)
