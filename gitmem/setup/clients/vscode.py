"""GitHub Copilot in Visual Studio Code."""

from collections.abc import Collection

from gitmem.setup.clients import wiring
from gitmem.setup.clients.files import File
from gitmem.setup.clients.settings import Entry, Settings


def files(events: Collection[str]) -> list[File]:
    # It cannot forbid a command. This makes it ask a person every time.
    rule = Entry(("chat.tools.terminal.autoApprove",), "gitmem approve", False)
    return [
        Settings(".vscode/mcp.json", (wiring.server("servers", type="stdio"),)),
        Settings(".vscode/settings.json", (rule,)),
        Settings(".github/hooks/gitmem.json", wiring.hooks("vscode", events, _hook)),
        wiring.skill(wiring.SHARED_SKILLS),
        wiring.memory_agent(".github/agents/gitmem.agent.md", '["gitmem/*"]'),
    ]


def _hook(command: str) -> dict[str, object]:
    return {"type": "command", "command": command, "timeout": wiring.HOOK_SECONDS}
