"""Score search on a corpus of queries, by words and then with meaning. See docs/measurements.md.

    python benchmarks/recall.py CORPUS SCORER [--home FOLDER]

SCORER is a Python file with `write_sources(corpus, folder)` and `score(corpus, search)`.
"""

import argparse
import runpy
import sys
import tempfile
from pathlib import Path

from retenu.home import Home
from retenu.owner.recall import search
from retenu.owner.recall.meaning.model import Model
from retenu.owner.recall.meaning.rebuild import rebuild
from retenu.owner.recall.meaning.similarity import Meaning
from retenu.settings import parse

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))
from support.owner import Owner

TARGETS = {"words": {"mrr": 0.75}, "meaning": {"mrr": 0.89, "two-words": 1, "answered": 0.82}}


def main() -> int:
    parser = argparse.ArgumentParser()
    parser.add_argument("corpus", type=Path)
    parser.add_argument("scorer")
    parser.add_argument("--home", type=Path, help="keep the notes and indexes here, for next time")
    parser.add_argument("--only", choices=TARGETS)
    arguments = parser.parse_args()
    scorer = runpy.run_path(arguments.scorer)
    with tempfile.TemporaryDirectory() as scratch:
        owner = Owner(arguments.home or Path(scratch, "home"))
        corpus_ids = scorer["write_sources"](arguments.corpus, Path(scratch))
        if not owner.outcomes():
            for name in corpus_ids:
                owner.add(Path(scratch, name).read_bytes(), name)
            owner.run()
        missed = False
        for mode in [arguments.only] if arguments.only else TARGETS:
            meaning = indexed_by_meaning(owner.root) if mode == "meaning" else None
            figures = scorer["score"](arguments.corpus, searcher(owner.home, meaning, corpus_ids))
            print(mode, *(f"{name} {value:.3f}" for name, value in figures.items()), sep="  ")
            missed |= any(round(figures[name], 2) < least for name, least in TARGETS[mode].items())
    return int(missed)


def indexed_by_meaning(root: Path) -> Meaning:
    model = Model.of(parse(root, {}))
    assert model
    rebuild(model, print, lambda done, total: print(f"{done}/{total}", end="\r"))
    return Meaning(model)


def searcher(home: Home, meaning: Meaning | None, corpus_ids: dict[str, str]):
    def find(query: str) -> list[tuple[str, str]]:
        results = search(home, query, limit=10, meaning=meaning)
        assert not results.notices, results.notices
        return [(corpus_ids[Path(hit.outcome.source).name], hit.passage) for hit in results.hits]

    return find


if __name__ == "__main__":
    sys.exit(main())
