"""Measures what search finds, what recall keeps, and how often recall is rightly silent.

Usage: python -m benchmarks.recall_quality DATA

DATA holds notes/corpus.jsonl and notes/queries.jsonl.
"""

import argparse
import os
import random
import re
import sqlite3
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from statistics import mean

import gitmem
from benchmarks import harness
from benchmarks.harness import Note, file_name

Answer = Callable[[str], list[str]]
# A task and the ids that answer it, with the ids that came back.
Trial = tuple[set[str], list[str]]
SMALL_STORES = (3, 30, 300)


def store(folder: Path, notes: Sequence[Note]) -> gitmem.Memory:
    memory = gitmem.open(harness.publish(folder, harness.files_of(notes)))
    memory.sync()
    return memory


def searching(memory: gitmem.Memory) -> Answer:
    return lambda task: [it.id for it in memory.search(task, limit=10).learnings]


def recalling(memory: gitmem.Memory, *, unasked: bool = False) -> Answer:
    return lambda task: [
        it.id for it in memory.recall(task, unasked=unasked, count=False).learnings
    ]


def plain_fts5(notes: Sequence[Note]) -> Answer:
    database = sqlite3.connect(":memory:")
    database.execute("CREATE VIRTUAL TABLE t USING fts5(id UNINDEXED, text, tokenize=porter)")
    for note in notes:
        text = " ".join([*note["tags"], note["summary"], note["detail"]])
        database.execute("INSERT INTO t VALUES (?, ?)", (file_name(note["id"]), text))

    def answer(task: str) -> list[str]:
        query = " OR ".join(f'"{word}"' for word in re.findall(r"\w+", task))
        found = database.execute("SELECT id FROM t(?) ORDER BY rank LIMIT 10", [query])
        return [name for (name,) in found]

    return answer


def trials(answer: Answer, tasks: Sequence[Note]) -> list[Trial]:
    return [({*map(file_name, task["relevant"])}, answer(task["query"])) for task in tasks]


def ranking(done: Sequence[Trial]) -> str:
    ranks = [
        next((rank for rank, name in enumerate(found, 1) if name in relevant), float("inf"))
        for relevant, found in done
        if relevant
    ]
    hits = ", ".join(f"hit@{top} {mean(rank <= top for rank in ranks):.3f}" for top in (1, 5))
    return f"{hits}, MRR {mean(1 / rank for rank in ranks):.3f}"


def selection(done: Sequence[Trial]) -> str:
    kept = [bool(relevant & {*found}) for relevant, found in done if relevant]
    sizes = [len(found) for relevant, found in done if relevant]
    return f"kept {mean(kept):.3f}, {silence(done)}, {mean(sizes):.2f} entries"


def silence(done: Sequence[Trial]) -> str:
    silent = [not found for relevant, found in done if not relevant]
    return f"silent {mean(silent):.3f} ({sum(silent)}/{len(silent)})"


def small_stores(
    notes: Sequence[Note], tasks: Sequence[Note], size: int
) -> Iterator[tuple[list[Note], list[Note]]]:
    """Random stores in which every answerable task has its turn, next to some of the others."""
    chance = random.Random(size)
    answerable = [task for task in tasks if task["relevant"]]
    others = [task for task in tasks if not task["relevant"]]
    chance.shuffle(answerable)
    step = max(size // 3, 1)
    for start in range(0, len(answerable), step):
        group = answerable[start : start + step]
        wanted = {task["relevant"][0] for task in group}
        chosen = [note for note in notes if note["id"] in wanted]
        rest = [note for note in notes if note["id"] not in wanted]
        asked = chance.sample(others, min(5 * step, len(others)))
        yield (
            chosen + chance.sample(rest, max(min(size, len(notes)) - len(chosen), 0)),
            group + asked,
        )


def measure(folder: Path, notes: Sequence[Note], tasks: Sequence[Note]) -> Iterator[str]:
    memory = store(folder / "whole", notes)
    yield f"search: {ranking(trials(searching(memory), tasks))}"
    yield f"recall: {selection(trials(recalling(memory), tasks))}"
    yield f"recall, unasked: {selection(trials(recalling(memory, unasked=True), tasks))}"

    # The hardest silence: the store covers the subject, and lacks only the answer.
    answers = {name for task in tasks for name in task["relevant"]}
    emptied = store(folder / "emptied", [note for note in notes if note["id"] not in answers])
    orphans = [task | {"relevant": []} for task in tasks if task["relevant"]]
    yield f"recall, with the answers taken out: {silence(trials(recalling(emptied), orphans))}"

    for size in SMALL_STORES:
        done = []
        for number, (chosen, asked) in enumerate(small_stores(notes, tasks, size)):
            done += trials(recalling(store(folder / f"{size}-{number}", chosen)), asked)
        yield f"recall in stores of {size}: {selection(done)}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data
    notes, tasks = harness.corpus(data), harness.read_lines(data / "notes" / "queries.jsonl")
    print(f"plain FTS5: {ranking(trials(plain_fts5(notes), tasks))}")
    for matcher in ("hybrid", "lexical"):
        with harness.scratch() as folder:
            os.environ["GITMEM_MATCHER"] = matcher
            for line in measure(folder, notes, tasks):
                print(f"{matcher} {line}", flush=True)


if __name__ == "__main__":
    main()
