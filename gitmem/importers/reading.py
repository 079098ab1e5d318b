"""From the paths that a user names to items, whatever format each file is in."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from gitmem.errors import NotFound
from gitmem.findings import Finding
from gitmem.importers import jsonl
from gitmem.importers.items import Item
from gitmem.model.encoding import decode


def read(paths: Sequence[Path], root: Path) -> Iterator[Item | Finding]:
    """A finding is a record that cannot be read. The others go on."""
    for path in paths:
        name = path.relative_to(root).as_posix() if path.is_relative_to(root) else path.name
        try:
            data = path.read_bytes()
        except OSError as error:
            raise NotFound(f"cannot read {path}: {error.strerror}") from None
        yield from jsonl.read(decode(data).text, name)
