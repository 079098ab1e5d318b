"""Claude Code."""

from collections.abc import Collection

from gitmem.setup.clients import wiring
from gitmem.setup.clients.files import File
from gitmem.setup.clients.settings import Entry, Settings

_TOOLS = ("recall", "search", "learn", "learn_update", "proposals")
_DENIED = ("Bash(gitmem approve:*)", "Bash(gitmem -C * approve *)")


def files(events: Collection[str]) -> list[File]:
    rules = tuple(Entry(("permissions", "deny"), None, rule) for rule in _DENIED)
    tools = ", ".join(f"mcp__gitmem__{tool}" for tool in _TOOLS)
    return [
        Settings(".mcp.json", (wiring.server("mcpServers"),)),
        Settings(".claude/settings.json", rules + wiring.hooks("claude", events, wiring.grouped)),
        wiring.skill(".claude/skills"),
        wiring.memory_agent(".claude/agents/gitmem.md", tools),
    ]
