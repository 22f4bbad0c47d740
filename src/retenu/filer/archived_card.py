"""Loads a card back from its archive folder."""

from pathlib import Path

from retenu.filer import check_card
from retenu.records.outcome import CARD
from retenu.spool.card import Card


def load_archived_card(folder: Path) -> Card:
    return check_card.parse((folder / CARD).read_bytes())
