"""How much longer a server's search by meaning takes at 20,000 notes than at 640.

python benchmarks/search_meaning.py MODEL_FOLDER [FOLDER]

Exit 1 if over 3 times. The real model embeds each query. The notes' vectors are random, since
embedding them would take hours. With a FOLDER the homes are kept there for the next run.
"""

import random
import statistics
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

from search import MAX_RATIO, QUERIES, ROUNDS, SIZES, fill

from retenu.home import Home
from retenu.owner.recall import search
from retenu.owner.recall.meaning.indexer import index
from retenu.owner.recall.meaning.model import Model
from retenu.owner.recall.meaning.similarity import Meaning
from retenu.owner.recall.scope import Scope


def with_random_vectors(home: Home, folder: Path) -> Meaning:
    model, pick = Model(home, folder, folder), random.Random(0)
    dimensions = model.manifest().dimensions

    def embed(texts: Sequence[str]) -> bytes:
        return pick.randbytes(dimensions * len(texts))

    index(model, embed)
    return Meaning(model)


def seconds(home: Home, meaning: Meaning, query: str, scope: Scope) -> float:
    """By the clock, because the model runs in another process."""
    began = time.perf_counter()
    assert not search(home, query, scope, meaning=meaning).notices
    return time.perf_counter() - began


def main(model: Path, folder: str) -> int:
    homes = [fill(Path(folder, str(size)).absolute(), size) for size in SIZES]
    for home in homes:
        search(home, "the")  # makes the index by words
    servers = [(home, with_random_vectors(home, model)) for home in homes]
    for size, server in zip(SIZES, servers, strict=True):
        print(f"{size:,} notes: the first query took {seconds(*server, 'zebra', Scope()):.1f} s")
    ratios = []
    for name, query in QUERIES.items():
        rounds = [[seconds(*server, *query) for server in servers] for _ in range(ROUNDS)]
        small, large = map(statistics.median, zip(*rounds, strict=True))
        ratios.append(large / small)
        print(f"{name:30}{small * 1000:6.1f} ms {large * 1000:6.1f} ms  x{ratios[-1]:.2f}")
    return int(max(ratios) > MAX_RATIO)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(main(Path(sys.argv[1]).resolve(), sys.argv[2] if sys.argv[2:] else scratch))
