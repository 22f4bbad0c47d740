"""The exchange folder: how cards are named, published and listed."""

import os
import re
from pathlib import Path
from typing import TYPE_CHECKING

from retenu.spool.deposit import short_id
from retenu.system import durable

if TYPE_CHECKING:  # `add` and `status` list cards, and must not wait for pydantic to load
    from retenu.spool.card import Card

FOLDER_SUFFIX = ".card"
_FORMAT_1_SUFFIX = ".json"
_CARD_NAME = re.compile(r"([0-9a-f]{12})\.(card|json)")
# Scratch files, and what sync tools and file managers keep for themselves.
_IGNORED_NAME = re.compile(r"\..*|~syncthing~.*|Thumbs\.db|desktop\.ini", re.S)


def card_name(id: str) -> str:
    return id + FOLDER_SUFFIX


def find_card(exchange: Path, id: str) -> Path:
    """The path of a deposit's card in either format. The path may not exist."""
    folder = exchange / card_name(id)
    return folder if os.path.lexists(folder) else exchange / (id + _FORMAT_1_SUFFIX)


def publish_card(exchange: Path, card: "Card") -> None:
    from retenu.spool.card import card_files

    publish_files(exchange, card.deposit, card_files(card))


def publish_files(exchange: Path, id: str, files: dict[str, bytes]) -> None:
    """Write a card's folder under a hidden name, then make it appear with one rename."""
    scratch = durable.scratch(exchange, id)
    durable.discard(scratch)
    with durable.discarded_on_error(scratch):
        scratch.mkdir()
        durable.write_all(scratch, files.items())
        durable.sync_folder(scratch)
        try:
            durable.rename_new(scratch, exchange / card_name(id))
        except FileExistsError:  # an earlier attempt got this far
            durable.discard(scratch)
    durable.sync_folder(exchange)


def list_cards(exchange: Path) -> dict[str, str]:
    """Names by deposit id. Any other name gets an id of its own, so that it can be reported.

    List this before the inbox. The filer removes in the other order, so a deposit then
    seen without its card is really unread, and a card without its deposit really has none.
    """
    cards: dict[str, str] = {}
    for name in sorted(os.listdir(exchange)):  # `.card` before `.json`, as in `find_card`
        if not _IGNORED_NAME.fullmatch(name):
            match = _CARD_NAME.fullmatch(name)
            cards[match[1] if match and match[1] not in cards else short_id(name)] = name
    return cards
