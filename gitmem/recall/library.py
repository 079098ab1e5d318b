"""Getting at an index that is current, whatever state its file is in."""

import sqlite3
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import TypeVar

from gitmem.recall.index import LAYOUT, TABLES, Index, Unusable
from gitmem.sources.shelf import Shelf
from gitmem.state import database

T = TypeVar("T")
FILE = "index.sqlite3"
# How long a reader waits for another process's update before it makes a copy of its own.
PATIENCE = 2.0


def consult(
    path: Path | None,
    shelves: Sequence[Shelf],
    work: Callable[[Index], T],
    *,
    patience: float = PATIENCE,
    private: bool = False,
) -> T:
    """Run `work` on an index of `shelves`.

    A damaged file is rebuilt. If the file is busy, read-only or on a full disk, or if `private` is
    set, the work is done on a copy that no one else sees.
    """
    if path and not private:
        # The second round is on a new file.
        for _ in range(2):
            try:
                with closing(database.connect(path, patience=patience)) as connection:
                    return _work_on(Index(connection, str(path)), shelves, work)
            except (sqlite3.Error, Unusable) as error:
                if isinstance(error, sqlite3.Error) and not database.is_damaged(error):
                    break
                with suppress(OSError):
                    database.discard(path)
    with suppress(sqlite3.Error, Unusable), closing(_copy_of(path)) as connection:
        return _work_on(Index(connection, "private"), shelves, work)
    with closing(_copy_of(None)) as connection:
        return _work_on(Index(connection, "private"), shelves, work)


def _work_on(index: Index, shelves: Sequence[Shelf], work: Callable[[Index], T]) -> T:
    connection = index.connection
    if _layout(connection) == 0:
        with database.writing(connection):
            for statement in TABLES.split(";") if _layout(connection) == 0 else ():
                connection.execute(statement)
            connection.execute(f"PRAGMA user_version = {LAYOUT}")
    if _layout(connection) != LAYOUT:
        raise Unusable
    if index.versions() != {shelf.name: shelf.version for shelf in shelves}:
        # Parsing needs YAML and pygit2, which a recall on a current index never loads.
        from gitmem.recall.indexing import update

        with database.writing(connection):
            update(index, shelves)
    return work(index)


def _layout(connection: sqlite3.Connection) -> int:
    return int(connection.execute("PRAGMA user_version").fetchone()[0])


def _copy_of(path: Path | None) -> sqlite3.Connection:
    copy = sqlite3.connect(":memory:", isolation_level=None)
    if path and path.is_file():
        with closing(sqlite3.connect(path, timeout=PATIENCE)) as original:
            original.execute("BEGIN")
            _layout(original)
            original.backup(copy)
    return copy
