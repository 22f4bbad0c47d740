"""How a card lies in an archive folder: as in the exchange, but a download is `original.*`."""

from pathlib import Path

from retenu.filer import check_card
from retenu.filer.archive import original_name
from retenu.filer.exchange_files import CardFiles
from retenu.records.outcome import CARD_FILE
from retenu.spool.card import DOWNLOAD_FILE, MANIFEST_FILE, TEXT_FILE, Card


def archive_contents(card: Card, files: CardFiles) -> dict[str, bytes]:
    """The bytes that were checked, by their names in the archive."""
    contents = {TEXT_FILE: card.document.text.encode(), CARD_FILE: files.contents[MANIFEST_FILE]}
    if card.download:
        contents[original_name(card.download.suffix)] = card.download.content
    return contents | card.pictures


def load_archived_card(folder: Path) -> Card:
    """Of either format. Raises OSError if a file is missing, and Failure if one is damaged."""
    manifest = check_card.parse_manifest((folder / CARD_FILE).read_bytes())
    if isinstance(manifest, Card):
        return manifest
    names = [TEXT_FILE, *(figure.file for figure in manifest.document.figures)]
    contents = {name: (folder / name).read_bytes() for name in names}
    if manifest.download:
        contents[DOWNLOAD_FILE] = (folder / original_name(manifest.download.suffix)).read_bytes()
    return check_card.assemble(manifest, contents)
