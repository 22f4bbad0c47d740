"""What the repeat of a moved or deleted note costs, in vaults of 1,000 and 10,000 notes.

It measures the processor time of the filer's step, called in this process. Exit 1 if ten times
the notes cost more than twice as much per deposit.
"""

import statistics
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))

from retenu.filer import confined_steps, sandbox_rights
from retenu.filer.step_messages import Attempt
from retenu.spool.exchange import card_name
from support.owner import Owner
from support.web import essay

SIZES = (1_000, 10_000)
REPEATS = 15
MOST_RATIO = 2


def seconds_to_file(owner: Owner, title: str, expected: str) -> float:
    deposit = owner.add(essay(title))
    owner.read()
    job = {"id": deposit.id, "entry": deposit.entry, "card": card_name(deposit.id)}
    job["attempt"] = Attempt.FIRST
    began = time.process_time()
    kind, detail, _ = confined_steps.work(
        -1, **sandbox_rights.settings_for_step(owner.settings), **job
    )
    seconds = time.process_time() - began
    assert expected in f"{kind} {detail}", (kind, detail)
    return seconds


def measure(root: Path, size: int) -> dict[str, list[float]]:
    owner = Owner(root)
    vault = owner.home.vault
    for title in ("Bees", "Wasps"):
        seconds_to_file(owner, title, "filed")
    for number in range(size):
        (vault / f"Note {number}.md").write_text(f"---\nretenu_id: {number:012x}\n---\nText.\n")
        (vault / "sources" / f"Note {number} (source).md").write_text("Text.\n")
    (vault / "Insects").mkdir()
    (vault / "Bees.md").rename(vault / "Insects" / "Bees.md")
    (vault / "Wasps.md").unlink()
    return {
        "first look": [seconds_to_file(owner, "Bees", "was moved")],
        "moved": [seconds_to_file(owner, "Bees", "was moved") for _ in range(REPEATS)],
        "deleted": [seconds_to_file(owner, "Wasps", "was deleted") for _ in range(REPEATS)],
        "new note": [seconds_to_file(owner, title, "filed") for title in ("Ants", "Oaks", "Elms")],
        "deleted, after a change": [seconds_to_file(owner, "Wasps", "was deleted")],
    }


def main() -> int:
    with tempfile.TemporaryDirectory() as folder:
        small, large = (measure(Path(folder, str(size)), size) for size in SIZES)
    missed = False
    for case in small:
        few, many = statistics.mean(small[case]), statistics.mean(large[case])
        verdict = "no target"
        if case in ("moved", "deleted"):
            verdict = "ok" if many <= MOST_RATIO * few else "MISS"
        missed |= verdict == "MISS"
        print(f"{case:24} {few * 1000:7.1f} ms {many * 1000:7.1f} ms  x{many / few:.2f}  {verdict}")
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
