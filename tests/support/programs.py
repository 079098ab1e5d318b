"""Outside programs that some tests need. `.ci/run` installs them, and then none may be missing."""

import os
import shutil
from pathlib import Path

import pytest

_INSTALLED = Path(__file__).parent.parent.parent / ".tools" / "bin"


def need(*names):
    """The path of the first of these programs that is found. Without one, the test is skipped."""
    search = os.pathsep.join([str(_INSTALLED), os.environ.get("PATH", "")])
    for name in names:
        if found := shutil.which(name, path=search):
            return found
    message = f"{names[0]} is not installed; .ci/run installs it"
    if os.environ.get("TESTS_NEED_EVERY_PROGRAM"):
        pytest.fail(message)
    pytest.skip(message)
