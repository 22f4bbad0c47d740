"""How much longer a search by words takes at 20,000 notes than at 640. Exit 1 if over 3 times.

python benchmarks/search.py [FOLDER]

The homes take minutes to make and index. With a FOLDER they are kept there for the next run.
"""

import itertools
import json
import random
import statistics
import sys
import tempfile
import time
from pathlib import Path

from retenu.home import Home
from retenu.owner.assistant import calls, launch
from retenu.owner.private_folder import index_folder
from retenu.owner.recall import search
from retenu.owner.recall.index import NAME
from retenu.owner.recall.scope import EVERYTHING, Scope
from retenu.records.ledger import Ledger
from retenu.records.outcome import CARD_FILE, TEXT_FILE, Outcome
from retenu.records.schema import RowState
from retenu.settings import parse
from retenu.spool.deposit import moment

SIZES, WORDS_A_SOURCE, ROUNDS, MAX_RATIO = (640, 20_000), 1000, 9, 3
COMMON = ["the", "of", "and", "to", "in", "that", "is", "for", "it", "with"]
SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprtv" for vowel in "aiou"]
INVENTED = ["".join(parts) + "k" for parts in itertools.product(SYLLABLES, repeat=3)]
WORD = COMMON + random.Random(0).sample(INVENTED, 50_000)  # by rank
ZIPF = list(itertools.accumulate(1 / rank for rank in range(1, len(WORD) + 1)))
QUERIES = {
    "a rare word": (WORD[4000], EVERYTHING),
    "two middling words": (f"{WORD[200]} {WORD[300]}", EVERYTHING),
    "a question of eight words": (
        "what is the " + " ".join(WORD[rank] for rank in (30, 150, 900, 2500, 9000)),
        EVERYTHING,
    ),
    "a typing mistake": (f"{WORD[1500][:3]}z{WORD[1500][3:]}", EVERYTHING),
    "an unfinished word": (f"{WORD[700]} {WORD[2000][:5]}", EVERYTHING),
    "a word in every note": (WORD[10], EVERYTHING),
    "three such words": (" ".join(WORD[10:13]), EVERYTHING),
    "a phrase of two stop words": ('"of the"', EVERYTHING),
    "a common word, with a tag": (WORD[10], Scope(("tag7",))),
    "a common word, with a date": (WORD[10], Scope(since=time.time() - 30 * 86400)),
    "no match": ("zebra", EVERYTHING),
}


def prose(pick: random.Random, length: int) -> str:
    return " ".join(pick.choices(WORD, cum_weights=ZIPF, k=length))


def archived(home: Home, number: int, when: float, pick: random.Random) -> Outcome:
    """Write a note's archive folder as the filer leaves it, with words drawn by Zipf's law."""
    id, at = f"{number:012x}", moment(when)
    title, summary, folder = prose(pick, 6), prose(pick, 50), f"{at[:10]}/{id}"
    (home.archive / folder).mkdir(parents=True)
    text = "\n\n".join(prose(pick, 100) for _ in range(WORDS_A_SOURCE // 100))
    (home.archive / folder / TEXT_FILE).write_text(text)
    card = {
        "document": {"kind": "document", "title": title, "lang": "en"},
        "synthesis": {"method": "excerpts", "summary": summary},
    }
    (home.archive / folder / CARD_FILE).write_text(json.dumps(card))
    more = {"summary": summary, "note": f"notes/{id}.md", "tags": [f"tag{number % 20}"]}
    return Outcome(id, id, id, "filed", at, "add", id, title, folder, **more)


def fill(root: Path, count: int, make=archived) -> Home:
    """A ledger and an archive with ten notes a day."""
    home, pick = Home.of(parse(root, {})).prepare(), random.Random(0)
    if home.ledger.exists():
        return home
    with Ledger.open(home) as ledger, ledger.database:
        for number in range(count):
            when = time.time() - (count - number) * 8640
            ledger.add(make(home, number, when, pick), RowState.FINISHED)
    return home


def seconds(home: Home, query: str, scope: Scope) -> float:
    """Processor time, which other work on the machine disturbs little."""
    began = time.process_time()
    hits = search(home, query, scope).hits
    assert bool(hits) != (query == "zebra")
    return time.process_time() - began


def assistant_seconds(home: Home, query: str) -> float:
    config = launch.configure(parse(home.root, {}), (), sealed=False)
    began = time.process_time()
    reply = calls.answer(config, lambda call: True, "benchmark", "search", {"query": query})
    assert reply["results"]
    return time.process_time() - began


def report(name: str, small: float, large: float) -> float:
    print(f"{name:30}{small * 1000:6.1f} ms {large * 1000:6.1f} ms  x{large / small:.2f}")
    return large / small


def main(folder: str) -> int:
    homes = [fill(Path(folder, str(size)).absolute(), size) for size in SIZES]
    for size, home in zip(SIZES, homes, strict=True):
        took, index = seconds(home, "the", EVERYTHING), index_folder(home) / NAME
        print(f"{size:,} notes: indexed in {took:.1f} s, {index.stat().st_size >> 20} MB")
    ratios = []
    for name, query in QUERIES.items():
        rounds = [[seconds(home, *query) for home in homes] for _ in range(ROUNDS)]
        ratios.append(report(name, *map(statistics.median, zip(*rounds, strict=True))))
    # An assistant's server keeps one ledger in memory, so the homes cannot take turns.
    mistake = QUERIES["a typing mistake"][0]
    times = [[assistant_seconds(home, mistake) for _ in range(ROUNDS)] for home in homes]
    ratios.append(report("an assistant's typing mistake", *map(statistics.median, times)))
    report("its first call", *(rounds[0] for rounds in times))
    return int(max(ratios) > MAX_RATIO)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(main(sys.argv[1] if sys.argv[1:] else scratch))
