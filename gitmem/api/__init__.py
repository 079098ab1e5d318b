"""The public verbs. The command line, the MCP server and the dashboard are thin layers over them.

Each verb imports what it needs when it runs: loading libraries is most of a recall's time.
"""

from os import PathLike
from pathlib import Path

from gitmem.api.connecting import Connecting
from gitmem.api.keeping import Keeping
from gitmem.api.proposing import Proposing
from gitmem.api.reading import Reading
from gitmem.api.reviewing import Reviewing
from gitmem.api.surveying import Surveying
from gitmem.git.repository import Repository


class Memory(Reading, Proposing, Reviewing, Keeping, Connecting, Surveying):
    """The team's memory as one clone sees it.

    Each call sees the repository as it is then, so it may live long and be shared between threads.
    """


def open(path: str | PathLike[str] = ".") -> Memory:
    """The memory of the git repository that holds `path`."""
    folder = Path(path).absolute()
    return Memory(Repository.discover(folder), folder)
