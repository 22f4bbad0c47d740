"""Many notes at once, written straight to the ledger and the archive."""

from retenu.records.ledger import Ledger
from retenu.records.outcome import TEXT_FILE, Outcome
from retenu.records.schema import RowState
from retenu.spool.deposit import moment

FIRST_DAY = 1_741_649_400  # 10 March 2025 at 23:30 UTC, when it is the 11th in Tokyo
FILLER = "The keeper wrote down the weather and went home.\n\n" * 40
SWARM = "The *swarm* left the orchard at noon."


def numbered_note(number, **changes):
    """Ten a day. Every second is for work, every third is a PDF, and the sites take turns."""
    id, at = f"{number:012x}", moment(FIRST_DAY + number // 10 * 86400 + number % 10)
    is_pdf = number % 3 == 0
    fields = {
        "summary": f"What happened in hive {number}.",
        "tags": ["home" if number % 2 else "work/bees", f"only{number}"],
        "url": f"https://www.site{number % 4}.example/{number}",
        "is_web_page": not is_pdf,
        "files": {"original.pdf" if is_pdf else "original.html": ""},
    }
    title, folder = f"Hive {number}", f"{at[:10]}/{id}"
    return Outcome(id, id, id, "filed", at, "add", id, title, folder, **fields | changes)


def store(home, notes, state=RowState.FINISHED):
    with Ledger.open(home.prepare()) as ledger, ledger.database:
        for note in notes:
            (home.archive / note.archive).mkdir(parents=True, exist_ok=True)
            text = f"{FILLER}It was warm. {SWARM} Nobody saw it.\n\n{FILLER}"
            (home.archive / note.archive / TEXT_FILE).write_text(text)
            ledger.add(note, state)


def fill(home, count):
    store(home, map(numbered_note, range(count)))
