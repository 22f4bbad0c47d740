"""Scores `retenu preview --json` beside plain trafilatura: `python benchmarks/reading.py CORPUS`.

Exits 1 if a target is missed.
"""

import argparse
import gzip
import io
import json
import os
import runpy
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from itertools import combinations
from pathlib import Path
from typing import Any

import trafilatura

from retenu.filer.duplicates.syndication import WebPage, same_page
from retenu.reader import sources
from retenu.reader.sources.input import Raw
from retenu.system.errors import Failure
from retenu.text.resemblance import anchors

Records = dict[str, dict[str, Any]]
Scorer = Callable[..., tuple[dict[str, float], dict[str, float]]]

LEAST_F1 = {"articles": 0.97, "multilingual": 0.92}
ROUNDS = 3


def load(folder: Path) -> tuple[Records, dict[str, bytes]]:
    truth: Records = json.loads((folder / "truth.json").read_bytes())
    if folder.name in LEAST_F1:
        return truth, {k: gzip.decompress((folder / f"{k}.html.gz").read_bytes()) for k in truth}
    return truth, {key: (folder / key).read_bytes() for key in truth}


def preview(files: dict[str, bytes], suffix: str = "") -> Records:
    """Through the command, in a home of its own, so that no model of the user's is asked."""
    with tempfile.TemporaryDirectory() as scratch:
        paths = [Path(scratch, key + suffix) for key in files]
        for path, data in zip(paths, files.values(), strict=True):
            path.write_bytes(data)
        settings = {k: v for k, v in os.environ.items() if not k.startswith("RETENU_LLM")}
        done = subprocess.run(
            [sys.executable, "-m", "retenu", "preview", "--json", *paths],
            env={**settings, "RETENU_HOME": f"{scratch}/home"},
            stdout=subprocess.PIPE,
        )
    lines = done.stdout.splitlines()
    if len(lines) != len(files):
        sys.exit(f"preview answered for {len(lines)} of {len(files)} files")
    return dict(zip(files, map(json.loads, lines), strict=True))


def plain_trafilatura(page: bytes) -> str | None:
    return trafilatura.extract(page, output_format="markdown", include_comments=False)


def own_reader(page: bytes) -> None:
    with suppress(Failure):
        sources.read(Raw(io.BytesIO(page), "page.html"))


def cpu_ms(pages: list[bytes]) -> list[float]:
    """The mean of each page's best time, ours then theirs. They take turns, under the same load."""
    totals = [0.0, 0.0]
    for page in pages:
        for index, extract in enumerate((own_reader, plain_trafilatura)):
            times = []
            for _ in range(ROUNDS):
                start = time.process_time()
                extract(page)
                times.append(time.process_time() - start)
            totals[index] += min(times)
    return [1000 * total / len(pages) for total in totals]


def print_unread(found: Records) -> None:
    """The corpus has no labels for these, so each is listed, to be checked against its page."""
    said = {key: item["unread"] for key, item in found.items() if item.get("unread")}
    print(f"  said to be read in part: {len(said)}")
    for key, lines in said.items():
        print(f"    {key}: {'; '.join(lines)}")


def report_pages(folder: Path, score: Scorer) -> tuple[Records, list[str]]:
    """Each page's labels with what preview made of it, and the targets missed."""
    truth, files = load(folder)
    found = preview(files, ".html")
    ours = score(truth, {key: item.get("text") for key, item in found.items()})[0]
    theirs = score(truth, {key: plain_trafilatura(page) for key, page in files.items()})[0]
    print(f"{folder.name}, {len(files)} pages")
    times = cpu_ms(list(files.values()))
    for name, totals, ms in zip(("retenu", "trafilatura"), (ours, theirs), times, strict=True):
        figures = "  ".join(f"{key} {totals[key]:.3f}" for key in ("f1", "precision", "recall"))
        print(f"  {name:<12} {figures}  CPU {ms:.1f} ms a page")
    for label, field in (("title", "title"), ("date", "published"), ("lang", "lang")):
        if known := [key for key in truth if truth[key].get(label)]:
            right = sum(found[key].get(field) == truth[key][label].strip() for key in known)
            print(f"  {label} exactly as labelled: {right} of {len(known)}")
    refused = [f"{key} refused: {item['error']}" for key, item in found.items() if "error" in item]
    print(f"  refused, as a blocked page or otherwise: {len(refused)}")
    print_unread(found)
    least = LEAST_F1[folder.name]
    pages = {key: truth[key] | item for key, item in found.items()}
    return pages, refused + ([f"{folder.name}: F1 under {least}"] if ours["f1"] < least else [])


def report_files(folder: Path, score: Scorer) -> list[str]:
    truth, files = load(folder)
    if "RETENU_WHISPER_MODEL" not in os.environ:  # or a model would be downloaded
        truth = {key: item for key, item in truth.items() if not item.get("needs_asr")}
    left_out = len(files) - len(truth)
    found = preview({key: files[key] for key in truth})
    totals, shares = score(truth, {key: item.get("text") for key, item in found.items()})
    print(f"{folder.name}, {len(truth)} files")
    for kind in ("phrases", "refusals", "ocr_phrases", "asr_phrases"):
        if wanted := totals.get(f"{kind}_wanted"):
            print(f"  {kind}: {totals[f'{kind}_found']} of {wanted}")
    if left_out:
        print(f"  {left_out} recordings left out: RETENU_WHISPER_MODEL is not set")
    missed = []
    for key, item in truth.items():
        code = found[key].get("error", {}).get("code")
        if shares[key] < 1 or code != item.get("refuse"):
            line = f"{key}: {code or f'{shares[key]:.0%} of its phrases'}"
            if item.get("needs_ocr") or item.get("needs_asr"):  # these have no target
                print(f"  {line}")
            else:
                missed.append(line)
    return missed


def report_duplicates(pages: Records) -> list[str]:
    texts = {key: item["text"] for key, item in pages.items() if "text" in item}
    index = {key: set(anchors(text)) for key, text in texts.items()}  # as the ledger looks them up
    pairs = list(combinations(texts, 2))
    candidates = [(a, b) for a, b in pairs if index[a] & index[b]]
    # Each page counts as a site of its own, where the test for the same article is most lenient.
    web_pages = {key: WebPage(key, pages[key]["title"], text) for key, text in texts.items()}
    same = [(a, b) for a, b in candidates if same_page(web_pages[a], web_pages[b])]
    print(f"pairs of pages taken for duplicates: {len(same)} of {len(pairs):,}")
    missed = []
    for a, b in same:
        # One article saved twice has, in each copy, what was labelled as the other's text.
        labelled = [(s, texts[y]) for x, y in ((a, b), (b, a)) for s in pages[x].get("with", [])]
        if labelled and all(snippet in text for snippet, text in labelled):
            print(f"  {a} and {b}: rightly, by their labels")
        else:
            missed.append(f"{a} and {b} are taken for duplicates")
    return missed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="holds articles, multilingual, documents, media")
    parser.add_argument("--scorer", type=Path, help="default: CORPUS/../tools/score.py")
    arguments = parser.parse_args()
    corpus = arguments.corpus.resolve()
    scorer = arguments.scorer or corpus.parent / "tools/score.py"
    for needed in (corpus, scorer):
        if not needed.exists():
            sys.exit(f"{needed} is absent: the corpus and its scorer are not shipped")
    score = runpy.run_path(str(scorer))["score"]
    pages: Records = {}
    missed = []
    for name in LEAST_F1:
        found, faults = report_pages(corpus / name, score)
        pages |= found
        missed += faults
    missed += report_duplicates(pages)
    for name in ("documents", "media"):
        missed += report_files(corpus / name, score)
    if missed:
        sys.exit("\n".join(["Missed:", *missed]))


if __name__ == "__main__":
    main()
