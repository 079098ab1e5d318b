"""`review` and `approve` as a person uses them, in a real terminal."""

import os
import select
import sys
import time
from contextlib import contextmanager

import pytest

from tests.support.clones import note
from tests.support.sites import RETRY, WAL, PlainSite

pty = pytest.importorskip("pty")
GREEN = "\x1b[32m"


class Terminal:
    def __init__(self, descriptor):
        self._descriptor, self._unread = descriptor, b""

    def until(self, text):
        """What appears on the screen up to `text`."""
        deadline = time.monotonic() + 120
        while text.encode() not in self._unread:
            assert time.monotonic() < deadline, self._unread
            if select.select([self._descriptor], [], [], 1)[0]:
                self._unread += os.read(self._descriptor, 65536)
        shown, _, self._unread = self._unread.partition(text.encode())
        return shown.decode()

    def answer(self, question, line):
        shown = self.until(question)
        os.write(self._descriptor, f"{line}\n".encode())
        return shown


@contextmanager
def in_terminal(clone, *arguments, code=0):
    ours, theirs = pty.openpty()
    with clone.spawn(*arguments, stdin=theirs, stdout=theirs, stderr=theirs) as child:
        os.close(theirs)
        try:
            yield Terminal(ours)
            assert child.wait(120) == code
        finally:
            child.kill()
            os.close(ours)


def use_editor(clone, script):
    """`script` turns `text` into what the person saves."""
    editor = clone.path.parent / "an editor.py"
    editor.write_text(
        f"import pathlib, sys\nfile = pathlib.Path(sys.argv[1])\ntext = file.read_text()\n"
        f"file.write_text({script})\n"
    )
    clone.git("config", "core.editor", f'"{sys.executable}" "{editor}"')


def test_review_shows_a_coloured_diff_and_takes_a_decision_on_each(team, clone):
    retry, wal = clone.json("learn", *RETRY), clone.json("learn", *WAL)
    with in_terminal(clone, "review") as terminal:
        shown = terminal.answer("skip or quit?", "d")
        terminal.answer("Why?", "The limit is gone")
        terminal.answer("skip or quit?", "a")
        terminal.until("merged")
    assert f"{GREEN}+{RETRY[1]}" in shown
    assert "Tester: Learn:" in shown
    assert clone.json("learn", *RETRY)["reason"] == "The limit is gone"
    assert clone.recalled(WAL[0]) == [wal["id"]]
    assert retry["id"] not in clone.recalled(RETRY[0])


def test_a_refused_edit_goes_back_to_the_editor_as_it_was_typed(team, clone):
    learned = clone.json("learn", *WAL)
    use_editor(
        clone,
        "text.replace('impact: 7', 'impact: 0.7') if 'impact' in text"
        " else text.replace('---', '---\\nimpact: 7', 1) + 'Typed once.\\n'",
    )
    with in_terminal(clone, "approve", learned["id"], "--edit") as terminal:
        assert f"{GREEN}+Typed once." in terminal.answer("Merge with this edit?", "y")
        assert "impact must be" in terminal.answer("Edit again?", "")
        terminal.answer("Merge with this edit?", "y")
        terminal.until("merged")
    learning = clone.json("show", learned["id"])["learning"]
    assert (learning["impact"], learning["detail"]) == (0.7, f"{WAL[1]}\nTyped once.")


def test_a_push_while_the_question_is_on_the_screen_stops_the_merge(tmp_path):
    site = PlainSite(tmp_path)
    reviewer = site.member("reviewer")
    learned = reviewer.json("learn", *WAL)
    with in_terminal(reviewer, "approve", learned["id"], code=1) as terminal:
        terminal.until("Merge?")
        site.edit(learned["proposal"]["branch"], {learned["path"]: note(WAL[0], "Swapped.")})
        terminal.answer("[y/N]", "y")
        terminal.until("changed since it was shown")
    assert reviewer.states() == ["open"]


def test_an_editor_that_fails_merges_nothing(team, clone):
    learned = clone.json("learn", *WAL)
    use_editor(clone, "sys.exit(1)")
    error = clone.error("approve", learned["id"], "--edit", "--yes", code=2)
    assert "nothing was merged" in error["message"]
    assert team.remote.branches() == [learned["proposal"]["branch"]]
