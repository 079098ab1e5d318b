"""Fake secrets, made at run time so that none is ever committed."""

import random
import string
from collections.abc import Callable

import pytest


@pytest.fixture
def generated() -> Callable[..., str]:
    """Returns random characters, the same ones on every run."""
    rng = random.Random(7)

    def make(length: int, alphabet: str = string.ascii_letters + string.digits) -> str:
        return "".join(rng.choices(alphabet, k=length))

    return make
