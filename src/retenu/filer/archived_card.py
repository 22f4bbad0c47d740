"""How a card lies in an archive folder: as in the exchange, but a download is `original.*`."""

from collections.abc import Callable
from pathlib import Path

from retenu.filer import check_card
from retenu.filer.archive import original_name
from retenu.filer.exchange_files import CardFiles
from retenu.records.outcome import CARD_FILE, Outcome
from retenu.spool.card import DOWNLOAD_FILE, MANIFEST_FILE, TEXT_FILE, Card


def archive_contents(card: Card, files: CardFiles) -> dict[str, bytes]:
    """The bytes that were checked, by their names in the archive."""
    contents = {TEXT_FILE: card.document.text.encode(), CARD_FILE: files.contents[MANIFEST_FILE]}
    if card.download:
        contents[original_name(card.download.suffix)] = card.download.content
    return contents | card.pictures


def load_archived_card(folder: Path, outcome: Outcome | None = None) -> Card:
    """The outcome's current card, in either format; with no outcome, the folder's first card."""
    return load_card(lambda name: folder / (outcome.current_file(name) if outcome else name))


def load_card(locate: Callable[[str], Path]) -> Card:
    """Raises OSError if a file is missing, and Failure if one is damaged."""
    manifest = check_card.parse_manifest(locate(CARD_FILE).read_bytes())
    if isinstance(manifest, Card):
        return manifest
    names = [TEXT_FILE, *(figure.file for figure in manifest.document.figures)]
    contents = {name: locate(name).read_bytes() for name in names}
    if manifest.download:
        contents[DOWNLOAD_FILE] = locate(original_name(manifest.download.suffix)).read_bytes()
    return check_card.assemble(manifest, contents)
