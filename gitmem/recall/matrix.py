"""The vectors in memory, and the nearest of them. Importing this loads numpy, so do it late."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gitmem.recall.encoder import DIMENSIONS, Vector, restored
from gitmem.recall.filters import Sieve
from gitmem.recall.index import BLOCK, Index

Docs = NDArray[np.int64]


class _Block(NamedTuple):
    docs: Docs
    vectors: Vector


# Kept for a process that lives long: by index and column, then by the block's stamp.
_loaded: dict[tuple[str, str], dict[int, _Block]] = {}
_MOST_LOADED = 8


class Cosines:
    """Of one vector with that of every note, or of every trigger."""

    def __init__(self, docs: Docs, values: Vector) -> None:
        self._docs = docs
        self._values = values

    def of(self, doc: int) -> float | None:
        at = int(self._docs.searchsorted(doc))
        return float(self._values[at]) if at < len(self._docs) and self._docs[at] == doc else None

    def highest(self, most: int, sieve: Sieve) -> dict[int, float]:
        return highest(self._docs, self._values, most, sieve)


class Matrix:
    def __init__(self, index: Index, column: str) -> None:
        known = _loaded.pop((index.name, column), {})
        stamps = index.rows("SELECT block, stamp FROM blocks ORDER BY block").fetchall()
        blocks = {stamp: known.get(stamp) or _load(index, column, block) for block, stamp in stamps}
        if len(_loaded) >= _MOST_LOADED:
            _loaded.clear()
        _loaded[index.name, column] = blocks
        self._blocks = [
            _Block(np.zeros(0, np.int64), np.zeros((0, DIMENSIONS), np.float32)),
            *blocks.values(),
        ]
        self._docs = np.concatenate([block.docs for block in self._blocks])

    def cosines(self, vector: Vector) -> Cosines:
        return Cosines(
            self._docs, np.concatenate([block.vectors @ vector for block in self._blocks])
        )


def highest(docs: NDArray[Any], values: NDArray[Any], most: int, sieve: Sieve) -> dict[int, float]:
    """Best first."""
    if sieve.allowed is not None or sieve.excluded:
        kept = ~np.isin(docs, np.fromiter(sieve.excluded, np.int64))
        if sieve.allowed is not None:
            kept &= np.isin(docs, np.fromiter(sieve.allowed, np.int64))
        docs, values = docs[kept], values[kept]
    rows = np.argpartition(values, -most)[-most:] if len(values) > most else np.arange(len(values))
    rows = rows[np.argsort(-values[rows], kind="stable")]
    return dict(zip(docs[rows].tolist(), values[rows].tolist(), strict=True))


def _load(index: Index, column: str, block: int) -> _Block:
    query = f"SELECT doc, {column} FROM vectors WHERE doc BETWEEN ? AND ? AND {column} IS NOT NULL"
    rows = dict(index.rows(query, block * BLOCK, (block + 1) * BLOCK - 1))
    return _Block(np.fromiter(rows, np.int64), restored(b"".join(rows.values())))
