"""The one learning that `learn --from` reads: a JSON object, or a learning's Markdown."""

from gitmem.errors import Refused
from gitmem.importers import jsonl
from gitmem.importers.items import Item
from gitmem.model.encoding import decode
from gitmem.model.reading import read_document, require_size


def read(data: bytes, path: str) -> Item:
    require_size(len(data) // 2, path)
    text = decode(data).text
    if text.lstrip().startswith("{"):
        return Item(path, 1, jsonl.parse_object(text, path))
    values = read_document(text.encode(), path, "").values
    if values.problems or values.unknown:
        raise Refused(*values.problems, *values.unknown)
    return Item(path, 1, values.data)
