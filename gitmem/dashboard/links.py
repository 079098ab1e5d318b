"""Where things are: on the server, where every address has the key, or in an exported site."""

import re
from dataclasses import dataclass
from urllib.parse import quote, urlencode

from gitmem.model import identity

_SAFE_FILE_NAME = re.compile(r"[a-z0-9][a-z0-9_-]{0,99}")


@dataclass(frozen=True)
class ServerLinks:
    key: str
    live = True

    def to(self, page: str, name: str = "", /, **query: object) -> str:
        """`name` is a learning's or a proposal's. Blank values are left out of the query."""
        if name in (".", "..") or "\n" in name:
            # A browser would resolve those as folders, and no route matches a line break.
            name, query = "-", query | {"name": name}
        path = f"/{page}/{quote(name, safe='', errors='replace')}" if name else f"/{page}"
        given = {field: value for field, value in query.items() if value}
        return f"{path}?{urlencode(given | {'key': self.key}, errors='replace')}"

    def list(self, **filters: object) -> str:
        return self.to("", **filters)

    def learning(self, name: str) -> str:
        return self.to("learnings", name)

    def asset(self, name: str) -> str:
        return self.to("static", name)


@dataclass(frozen=True)
class SiteLinks:
    """Relative, so that the site works from a folder, and under any path of any host."""

    # From the page to the top of the site.
    root: str = ""
    live = False

    def list(self, **filters: object) -> str:
        query = urlencode({name: value for name, value in filters.items() if value})
        return f"{self.root}index.html{'?' if query else ''}{query}"

    def learning(self, name: str) -> str:
        """Any id may be a file's name in git. Not every one can be on a disk or in an address."""
        if not _SAFE_FILE_NAME.fullmatch(name):
            name = f"{identity.slug(name) or 'learning'}.{identity.digest(name)}"
        return f"{self.root}learnings/{name}.html"

    def asset(self, name: str) -> str:
        return f"{self.root}static/{name}"
