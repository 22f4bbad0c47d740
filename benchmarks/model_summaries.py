"""Measures a model's notes: `python benchmarks/model_summaries.py CORPUS --url URL --model NAME`.

It counts the thirds of each source that the points come from. It prints each point with its quote
and does not judge them: the code that chose a quote cannot also say whether it is the right one.
"""

import argparse
import gzip
import hashlib
import io
import json
import os
import sys
from collections.abc import Callable
from pathlib import Path

from retenu.reader import sources
from retenu.reader.sources.input import Raw
from retenu.reader.summarisers.llm.call import Model, Prompt
from retenu.reader.summarisers.llm.summarise import PROVIDERS, summarise
from retenu.spool.card import Document, Synthesis
from retenu.system.errors import Failure

# Each source's kind, its path in the corpus, and the note's language if it is not the source's.
SOURCES: list[tuple[str, str, str | None]] = [
    ("fact-check", "articles/8380689f358c.html.gz", None),
    ("news", "multilingual/wsvn-com-448e93.html.gz", None),
    ("French news, in English", "multilingual/lapresse-tn-ca1798.html.gz", "en"),
    ("captions", "media/youtube-auto-fr.vtt", None),
    ("recipe", "multilingual/bettycrocker-com-04dfe7.html.gz", None),
    ("advocacy, in French", "multilingual/aclu-org-37b1ac.html.gz", "fr"),
    ("Spanish notice", "multilingual/elnacional-com-03f284.html.gz", None),
    ("video with speakers", "media/speakers-en.vtt", None),
    ("fact-check", "articles/1ee91d1fce65.html.gz", None),
    ("interview", "multilingual/blog-amp-dev-068493.html.gz", None),
    ("science", "multilingual/sciencesetavenir-fr-56d346.html.gz", None),
    ("essay", "essay.txt", None),
]


class Recorder:
    """Asks a provider and keeps each reply, so that a second run makes no request."""

    def __init__(self, ask: Callable[[Model, Prompt], str], folder: Path, server_pid: int | None):
        self._ask, self._folder, self._server_pid = ask, folder, server_pid
        self.costs: list[float] = []  # the server's processor seconds for each request

    def __call__(self, model: Model, prompt: Prompt) -> str:
        request = json.dumps([model.name, prompt.instructions, prompt.text, prompt.schema()])
        path = self._folder / f"{hashlib.sha256(request.encode()).hexdigest()[:16]}.json"
        if not path.exists():
            before = processor_seconds(self._server_pid)
            reply = self._ask(model, prompt)
            seconds = processor_seconds(self._server_pid) - before
            path.write_text(json.dumps({"reply": reply, "seconds": seconds}))
        record = json.loads(path.read_text())
        self.costs.append(record["seconds"])
        return str(record["reply"])


def processor_seconds(pid: int | None) -> float:
    """Of a Linux process and its descendants, since Ollama runs the model in a child."""
    if pid is None:
        return 0
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    own = sum(map(int, fields[11:15])) / os.sysconf("SC_CLK_TCK")
    lists = Path(f"/proc/{pid}/task").glob("*/children")
    return own + sum(processor_seconds(int(n)) for path in lists for n in path.read_text().split())


def read(path: Path) -> Document:
    content = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
    found = sources.read(Raw(io.BytesIO(content), path.name.removesuffix(".gz")))
    if not isinstance(found, tuple):
        sys.exit(f"{path} needs more than a parser to be read")
    return found[0]


def thirds_covered(document: Document, synthesis: Synthesis) -> int:
    points = [point for point in synthesis.points if not point.unsupported]
    return len({3 * point.offset // len(document.text) for point in points})


def print_note(document: Document, synthesis: Synthesis) -> None:
    print(f"  summary: {synthesis.summary}")
    for point in synthesis.points:
        mark = " [marked unsupported]" if point.unsupported else ""
        print(f"  {point.offset / len(document.text):4.0%} {point.text}{mark}")
        print(f"       > {' '.join(point.quote.split())}")
    print(f"  thirds: {thirds_covered(document, synthesis)}; dropped: {synthesis.dropped_points}")


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--provider", choices=PROVIDERS, default="ollama")
    parser.add_argument("--url", required=True)
    parser.add_argument("--model", required=True)
    parser.add_argument("--replies", type=Path, required=True, help="a folder to keep replies in")
    parser.add_argument("--server-pid", type=int, help="to count a local server's processor time")
    return parser.parse_args()


def main() -> None:
    options = parse_arguments()
    options.replies.mkdir(parents=True, exist_ok=True)
    recorder = Recorder(PROVIDERS[options.provider], options.replies, options.server_pid)
    PROVIDERS[options.provider] = recorder
    key = os.environ.get("RETENU_LLM_KEY")
    notes = []
    for kind, name, language in SOURCES:
        if not (options.corpus / name).exists():
            print(f"\nskipped: {name} is absent, and the corpus may not be shipped")
            continue
        document = read(options.corpus / name)
        print(f"\n{kind}: {name}, {len(document.text.split())} words", flush=True)
        recorder.costs.clear()
        model = Model(options.provider, options.url, options.model, key, language, 8192)
        try:
            synthesis = summarise(document, model)
        except Failure as failure:
            print(f"  failed: {failure.message}")
            continue
        notes.append((document, synthesis))
        print_note(document, synthesis)
        cost = f"; {sum(recorder.costs):.0f} processor seconds" if any(recorder.costs) else ""
        print(f"  requests: {len(recorder.costs)}{cost}", flush=True)
    points = [point for _, synthesis in notes for point in synthesis.points]
    print(f"\n{len(notes)} of {len(SOURCES)} sources summarised")
    print(f"all three thirds covered: {sum(thirds_covered(*note) == 3 for note in notes)}")
    print(f"points to read beside their quotes: {len(points)} (aim: 95 % supported)")
    print(f"marked: {sum(point.unsupported for point in points)}")
    print(f"dropped: {sum(synthesis.dropped_points for _, synthesis in notes)}")


if __name__ == "__main__":
    main()
