"""What the benchmarks share: scratch repositories full of notes, and fair timing."""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from gitmem.model.learning import Learning
from gitmem.model.writing import render

Note = dict[str, Any]
GITMEM = str(Path(sys.executable).with_name("gitmem"))
# The model and the vectors are kept between runs, since they take minutes to make.
HOME = Path(__file__).parent.parent / ".tools" / "gitmem"
_PER_FOLDER = 2000


def read_lines(file: Path) -> list[Note]:
    with file.open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def corpus(data: Path) -> list[Note]:
    return read_lines(data / "notes" / "corpus.jsonl")


def multiplied(notes: Sequence[Note], count: int) -> list[Note]:
    """The notes again and again under other ids. Equal text lets the vectors be reused."""
    copies = (divmod(number, len(notes)) for number in range(count))
    return [
        notes[n] | {"id": notes[n]["id"] + (f"-copy-{copy}" if copy else "")} for copy, n in copies
    ]


def file_name(note_id: str) -> str:
    return note_id.replace("/", "--")


@contextmanager
def scratch() -> Iterator[Path]:
    """A temporary folder, with none of the user's git or gitmem settings in force."""
    with tempfile.TemporaryDirectory(prefix="gitmem-benchmark-") as folder:
        for name in [name for name in os.environ if name.startswith("GITMEM_")]:
            del os.environ[name]
        # An installed gitmem has its bytecode, and so must one that is timed from a checkout.
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        settings = Path(folder, "gitconfig")
        settings.write_text("[user]\nname = Benchmark\nemail = b@example.com\n[gc]\nauto = 0\n")
        os.environ.update(
            GIT_CONFIG_GLOBAL=str(settings),
            GIT_CONFIG_NOSYSTEM="1",
            GITMEM_HOME=str(HOME),
            GITMEM_AUTO_SYNC="0",
        )
        yield Path(folder)


def files_of(notes: Sequence[Note]) -> dict[str, str]:
    return {
        f"knowledge/universal/{number // _PER_FOLDER}/{file_name(note['id'])}.md": render(
            Learning.from_json(note)
        ).decode()
        for number, note in enumerate(notes)
    }


def publish(repository: Path, files: Mapping[str, str]) -> Path:
    """One more commit on `main`, in a repository that is made if need be. No checkout."""
    is_new = not repository.exists()
    if is_new:
        subprocess.run(["git", "init", "--quiet", "-b", "main", repository], check=True)
    stream = [b"commit refs/heads/main\ncommitter B <b@example.com> 1700000000 +0000\ndata 0\n"]
    stream += [] if is_new else [b"from refs/heads/main^0\n"]
    for path, text in files.items():
        data = text.encode()
        stream.append(b"M 644 inline %s\ndata %d\n%s\n" % (path.encode(), len(data), data))
    command = ["git", "-C", str(repository), "fast-import", "--quiet"]
    subprocess.run(command, input=b"".join(stream), check=True)
    return repository


def command(*arguments: object, stdin: str = "", **variables: str) -> Callable[[], object]:
    """Something to time: a whole process, from start to exit."""
    return lambda: subprocess.run(
        [str(argument) for argument in arguments],
        input=stdin.encode(),
        env=os.environ | variables,
        capture_output=True,
        check=True,
    )


BARE_PYTHON = command(sys.executable, "-c", "pass")


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def medians(cases: Mapping[str, Callable[[], object]], rounds: int = 21) -> dict[str, float]:
    """The cases take turns, after one round to warm up, so that all meet the same machine."""
    timed = [{name: seconds(work) for name, work in cases.items()} for _ in range(rounds + 1)]
    return {name: statistics.median(times[name] for times in timed[1:]) for name in cases}


def report(label: str, time_taken: float, yardstick: str, its_time: float) -> None:
    ratio = time_taken / its_time
    print(f"{label}: {ratio:.2f} x {yardstick} ({time_taken * 1e3:.1f} / {its_time * 1e3:.1f} ms)")
