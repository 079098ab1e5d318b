import os
from pathlib import Path

import pytest


def pytest_collection_modifyitems(items):
    skip = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals and shell scripts")
    for item in items:
        if Path(__file__).parent in item.path.parents:
            item.add_marker(skip)
