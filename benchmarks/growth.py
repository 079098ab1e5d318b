"""Whether `import`, `check` and `sync` grow linearly: the notes once, and ten times over.

`check --base` should not grow at all.

Usage: python -m benchmarks.growth DATA_FOLDER
"""

import json
import os
import subprocess
import sys
from pathlib import Path

from benchmarks import harness
from benchmarks.harness import GITMEM, Note

TIMES = 10


def processor_seconds(*arguments: object) -> float:
    """Of one run and its children. Unlike the clock, this does not count waiting for a core."""
    before = os.times()
    harness.command(GITMEM, *arguments, GITMEM_MATCHER="lexical")()
    after = os.times()
    return after.children_user + after.children_system - sum(before[2:4])


def costs(folder: Path, notes: list[Note], times: int) -> dict[str, float]:
    # Each copy says something else, or it would be dropped as a duplicate.
    copies = [
        {"summary": f"{note['summary']} ({copy})", "detail": note["detail"], "tags": note["tags"]}
        for copy in range(times)
        for note in notes
    ]
    file = folder / f"notes-{times}.jsonl"
    file.write_text("".join(json.dumps(note) + "\n" for note in copies), encoding="utf-8")
    origin = harness.publish(
        folder / f"origin-{times}", {".gitmem.yaml": "max_open_proposals: 999"}
    )
    found = {"import": processor_seconds("-C", origin, "import", file)}

    reader = folder / f"reader-{times}"
    subprocess.run(["git", "clone", "--quiet", origin, reader], check=True)
    git = ["git", "-C", str(reader)]
    listing = [*git, "for-each-ref", "--format=%(refname)", "refs/remotes/origin/gitmem/"]
    branches = subprocess.check_output(listing, text=True).split()
    subprocess.run(
        [*git, "merge", "--quiet", "--no-edit", *branches], check=True, capture_output=True
    )
    subprocess.run(["git", "-C", origin, "fetch", "--quiet", "-u", reader, "main:main"], check=True)
    found |= {verb: processor_seconds("-C", reader, verb) for verb in ("sync", "check")}

    text = "# Restart the mail worker after a deploy\n\nIt keeps the old templates until then.\n"
    harness.publish(reader, {"knowledge/universal/one-more.md": text})
    one_file = processor_seconds("-C", reader, "check", "--base", "main~", "--head", "main")
    return found | {"check --base with one new file": one_file}


def main(data: Path) -> None:
    notes = harness.corpus(data)
    with harness.scratch() as folder:
        # The first run compiles the secret scanner's rules.
        costs(folder, notes[:5], 2)
        once, tenfold = (costs(folder, notes, times) for times in (1, TIMES))
    for verb in once:
        label = f"{verb}, {len(notes) * TIMES:,} notes"
        harness.report(label, tenfold[verb], f"{len(notes):,} notes", once[verb])


if __name__ == "__main__":
    main(Path(sys.argv[1]))
