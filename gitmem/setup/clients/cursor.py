"""Cursor."""

from collections.abc import Collection

from gitmem.setup.clients import wiring
from gitmem.setup.clients.files import File
from gitmem.setup.clients.settings import Entry, Settings

_HOOKS = '{\n  "version": 1\n}'
_PERMISSIONS = '{\n  "permissions": {\n    "allow": []\n  }\n}'


def files(events: Collection[str]) -> list[File]:
    # Cursor does not promise to start a server in the project's folder.
    server = wiring.server("mcpServers", args=["-C", "${workspaceFolder}", "mcp"])
    rule = Entry(("permissions", "deny"), None, "Shell(gitmem:approve*)")
    return [
        Settings(".cursor/mcp.json", (server,)),
        Settings(".cursor/hooks.json", wiring.hooks("cursor", events, _hook), _HOOKS),
        Settings(".cursor/cli.json", (rule,), _PERMISSIONS),
        wiring.skill(wiring.SHARED_SKILLS),
    ]


def _hook(command: str) -> dict[str, object]:
    return {"command": command, "timeout": wiring.HOOK_SECONDS}
