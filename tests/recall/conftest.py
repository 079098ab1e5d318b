import pytest

from tests.support.clones import note

NOTES = {
    "knowledge/backend/wal.md": note(
        "Open SQLite in WAL mode so that readers do not block",
        'Without WAL, the report job blocks every write until "database is locked".',
        tags=["sqlite", "concurrency"],
    ),
    "knowledge/frontend/keys.md": note(
        "Give React list items a stable key",
        "An index as the key makes rows swap their state when the list is sorted.",
        tags=["react"],
    ),
    "knowledge/pnpm.md": note(
        "Install packages with pnpm", "Running npm install breaks the workspace links."
    ),
}


@pytest.fixture
def store(solo):
    """A repository with three published learnings: wal, keys and pnpm."""
    solo.commit(NOTES)
    return solo
