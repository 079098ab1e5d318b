"""Gemini CLI."""

from collections.abc import Collection
from functools import partial

from gitmem.setup.clients import wiring
from gitmem.setup.clients.files import File
from gitmem.setup.clients.settings import Entry, Settings


def files(events: Collection[str]) -> list[File]:
    # Gemini withholds a variable with TOKEN in its name unless the entry asks for it.
    server = wiring.server("mcpServers", env={"GITMEM_TOKEN": "$GITMEM_TOKEN"})
    rule = Entry(("tools", "exclude"), None, "run_shell_command(gitmem approve)")
    in_milliseconds = partial(wiring.grouped, timeout=wiring.HOOK_SECONDS * 1000)
    hooks = wiring.hooks("gemini", events, in_milliseconds)
    return [
        Settings(".gemini/settings.json", (server, rule, *hooks)),
        wiring.skill(wiring.SHARED_SKILLS),
        wiring.memory_agent(".gemini/agents/gitmem.md", '["mcp_gitmem_*"]'),
    ]
