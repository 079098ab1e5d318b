"""Waiting for what happens in the background."""

import time


def eventually(condition):
    deadline = time.monotonic() + 120
    while not (outcome := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.1)
    return outcome
