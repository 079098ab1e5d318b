"""Codex."""

from collections.abc import Collection

from gitmem.setup.clients import wiring
from gitmem.setup.clients.files import File, OwnFile
from gitmem.setup.clients.settings import Settings
from gitmem.setup.clients.toml_table import TomlTable

# Codex gives a server only the variables that are named. These are names, and no values.
_PASSED_ON = [
    *("GITMEM_HOME", "GITMEM_ENV", "GITMEM_MATCHER", "GITMEM_OFFLINE", "GITMEM_PUBLISHED"),
    *("GITMEM_TOKEN", "GH_TOKEN", "GITHUB_TOKEN", "SSH_AUTH_SOCK"),
]
_RULES = """\
prefix_rule(
    pattern = ["gitmem", "approve"],
    decision = "forbidden",
    justification = "A person approves learnings.",
)
"""


def files(events: Collection[str]) -> list[File]:
    server = {"command": "gitmem", "args": ["mcp"], "env_vars": _PASSED_ON}
    return [
        TomlTable(".codex/config.toml", "mcp_servers", "gitmem", server),
        Settings(".codex/hooks.json", wiring.hooks("codex", events, wiring.grouped)),
        OwnFile(".codex/rules/gitmem.rules", _RULES),
        wiring.skill(wiring.SHARED_SKILLS),
    ]
