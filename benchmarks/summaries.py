"""Measures the summariser that needs no model: `python benchmarks/summaries.py`."""

import io
import json
import runpy
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean, median

from retenu.reader.sources.input import Raw
from retenu.reader.sources.text import read_text
from retenu.reader.summarisers.excerpts.select import summarise
from retenu.reader.summarisers.stop_words import singular
from retenu.spool.card import Document, Synthesis

SHARED = Path(__file__).resolve().parents[2] / "shared"
CORPUS = SHARED / "corpus/summaries/summaries.jsonl"
SCORER = SHARED / "tools/rouge.py"
ESSAY = SHARED / "corpus/essay.txt"
ESSAY_POINTS = {
    "thesis": ["rien n'entre"],
    "roles": ["premier agent", "le second"],
    "rules": ["Tout ou rien", "supprimé", "idempotence", "silencieuse", "une donnée"],
    "what broke": ["en boucle", "droits", "écrivains"],
}


@dataclass(frozen=True)
class Sample:
    set: str
    title: str
    text: str
    references: list[str]
    keyphrases: list[str]

    def as_file(self, titled: bool) -> str:
        return f"# {self.title}\n\n{self.text}" if titled and self.title else self.text


def load_samples() -> list[Sample]:
    with CORPUS.open(encoding="utf-8") as lines:
        return [
            Sample(
                r["set"], r.get("title") or "", r["text"], r["references"], r.get("keyphrases", [])
            )
            for r in map(json.loads, lines)
        ]


def read(text: str) -> tuple[Document, Synthesis]:
    document = read_text(Raw(io.BytesIO(text.encode()), "sample.md"))
    return document, summarise(document)


def milliseconds(text: str) -> float:
    """Processor time, the best of three, with the word cache as empty as in a new child."""
    times = []
    for _ in range(3):
        singular.cache_clear()
        start = time.process_time()
        read(text)
        times.append(time.process_time() - start)
    return 1000 * min(times)


def f1_at_5(tags: tuple[str, ...], keyphrases: list[str], key: Callable[[str], str]) -> float:
    given, wanted = set(map(key, tags[:5])), set(map(key, keyphrases))
    return 200 * len(given & wanted) / (5 + len(wanted))


def folded(phrase: str) -> str:
    return " ".join(map(singular, phrase.lower().split()))


def print_rouge(samples: list[Sample], rows: dict[str, list[str]]) -> None:
    scorer = runpy.run_path(str(SCORER))
    budgets = scorer["BUDGETS"]
    print(f"{'ROUGE-1 F1':24}", *(f"{name:>10}" for name in [*budgets, "mean"]))
    for label, candidates in rows.items():
        means = [
            fmean(
                100 * scorer["score"](candidate, sample.references, budget).r1
                for sample, candidate in zip(samples, candidates, strict=True)
                if sample.set == name
            )
            for name, budget in budgets.items()
        ]
        print(f"{label:24}", *(f"{mean:10.1f}" for mean in [*means, fmean(means)]))


def print_quality(samples: list[Sample]) -> None:
    runs = {
        "with title": [read(sample.as_file(True)) for sample in samples],
        "without title": [read(sample.as_file(False)) for sample in samples],
    }
    rows = {"first sentences": [sample.text for sample in samples]}
    for label, run in runs.items():
        rows[f"excerpts, {label}"] = [
            " ".join([synthesis.summary, *(point.text for point in synthesis.all_points())])
            for _, synthesis in run
        ]
    print_rouge(samples, rows)

    verbatim = [
        document.text.startswith(point.quote, point.offset)
        for run in runs.values()
        for document, synthesis in run
        for point in synthesis.all_points()
    ]
    print(f"\nverbatim quotes: {sum(verbatim)} of {len(verbatim)} ({fmean(verbatim):.1%})")

    print("\ntags F1@5 on tags-fr (whole phrases; mean by document; always counted as five tags)")
    for label, run in runs.items():
        pairs = [
            (synthesis.tags, sample.keyphrases)
            for sample, (_, synthesis) in zip(samples, run, strict=True)
            if sample.set == "tags-fr"
        ]
        exact, loose = (fmean(f1_at_5(*pair, key) for pair in pairs) for key in (str.lower, folded))
        print(f"  {label}: {exact:.1f} exact but for case, {loose:.1f} accents and plurals aside")


def print_essay() -> None:
    _, synthesis = read(ESSAY.read_text(encoding="utf-8"))
    words = " ".join([synthesis.summary, *(point.text for point in synthesis.points)])
    print("\nin the essay's note")
    for name, phrases in ESSAY_POINTS.items():
        print(f"  {name}: {sum(phrase in words for phrase in phrases)} of {len(phrases)}")


def print_speed(samples: list[Sample]) -> None:
    print()
    for kind in ("paper", "news"):
        times = [milliseconds(s.as_file(True)) for s in samples if s.set.startswith(kind)]
        print(f"ms per {kind} text: median {median(times):.1f}, worst {max(times):.1f}")
    # Different papers, since a repeated sentence is rated only once.
    long = "\n\n".join(sample.text for sample in samples if sample.set == "paper-en")[:500_000]
    ratio = milliseconds(long) / milliseconds(long[: len(long) // 10])
    print(f"time for a text ten times as long: x{ratio:.1f}")


def main() -> None:
    for needed in (CORPUS, SCORER, ESSAY):
        if not needed.exists():
            sys.exit(f"{needed} is absent: the corpus and its scorer may not be shipped")
    samples = load_samples()
    print_quality(samples)
    print_essay()
    print_speed(samples)


if __name__ == "__main__":
    main()
