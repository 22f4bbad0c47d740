"""How much longer `retenu search` takes at 20,000 notes than at 100. Exit 1 if over twice.

python benchmarks/search.py
"""

import itertools
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from retenu.home import Home
from retenu.owner.recall import search
from retenu.owner.recall.index import NAME
from retenu.records.ledger import Ledger
from retenu.records.outcome import NOTE_FILE, TEXT_FILE, Outcome
from retenu.records.schema import RowState
from retenu.settings import parse
from retenu.spool.deposit import moment

SIZES, WORDS_A_SOURCE, ROUNDS = (100, 20_000), 1000, 9
COMMON = ["the", "of", "and", "to", "in", "that", "is", "for", "it", "with"]
VOCABULARY = COMMON + [f"w{rank}" for rank in range(len(COMMON), 50_000)]
ZIPF = list(itertools.accumulate(1 / rank for rank in range(1, len(VOCABULARY) + 1)))
QUERIES = {
    "a rare word": ["w4000"],
    "two middling words": ["w200", "w300"],
    "a word in every note": ["the"],
    "three such words": ["the", "of", "and"],
    "a phrase of two such words": ['"of the"'],
    "a common word, with a tag": ["the", "--tag", "tag7"],
    "a common word, with a date": ["the", "--since", "30d"],
    "no match": ["zebra"],
}


def fill(root: Path, count: int) -> Home:
    """A ledger and an archive as the filer leaves them, with words drawn by Zipf's law."""
    home, pick = Home.of(parse(root, {})).prepare(), random.Random(0)

    def prose(length: int) -> str:
        return " ".join(pick.choices(VOCABULARY, cum_weights=ZIPF, k=length))

    with Ledger.open(home) as ledger, ledger.database:
        for number in range(count):
            id, at = f"{number:012x}", moment(time.time() - (count - number) * 8640)
            title, summary, folder = prose(6), prose(50), f"{at[:10]}/{id}"
            (home.archive / folder).mkdir(parents=True)
            text = "\n\n".join(prose(100) for _ in range(WORDS_A_SOURCE // 100))
            (home.archive / folder / TEXT_FILE).write_text(text)
            (home.archive / folder / NOTE_FILE).write_text(
                f"{summary}\n- {prose(100)}\n## Source\n"
            )
            more = {"summary": summary, "note": f"notes/{id}.md", "tags": [f"tag{number % 20}"]}
            outcome = Outcome(id, id, id, "filed", at, "add", id, title, folder, **more)
            ledger.add(outcome, RowState.FINISHED)
    return home


def seconds(home: Home, query: list[str]) -> float:
    environment = os.environ | {"RETENU_HOME": str(home.root)}
    command = [sys.executable, "-m", "retenu", "search", "--json", *query]
    began = time.perf_counter()
    done = subprocess.run(command, env=environment, check=True, capture_output=True)
    assert bool(done.stdout) != (query == QUERIES["no match"])
    return time.perf_counter() - began


def main() -> int:
    with tempfile.TemporaryDirectory() as folder:
        homes = [fill(Path(folder, str(size)), size) for size in SIZES]
        for size, home in zip(SIZES, homes, strict=True):
            began = time.perf_counter()
            search(home, "the")
            took, index = time.perf_counter() - began, home.state("owner") / "index" / NAME
            print(f"{size:,} notes: indexed in {took:.1f} s, {index.stat().st_size >> 20} MB")
        ratios = []
        for name, query in QUERIES.items():
            # In turns, so that other work on the machine weighs on both alike.
            rounds = [[seconds(home, query) for home in homes] for _ in range(ROUNDS)]
            small, large = map(statistics.median, zip(*rounds, strict=True))
            ratios.append(large / small)
            print(f"{name:30}{small * 1000:5.0f} ms {large * 1000:5.0f} ms  x{ratios[-1]:.2f}")
    return int(max(ratios) > 2)


if __name__ == "__main__":
    sys.exit(main())
