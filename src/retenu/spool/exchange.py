"""The names of cards in the exchange folder."""

import contextlib
import os
import re
from pathlib import Path
from typing import TYPE_CHECKING

from retenu.spool.deposit import short_id
from retenu.system import durable
from retenu.system.durable import is_scratch

if TYPE_CHECKING:  # `add` and `status` list cards, and must not wait for pydantic to load
    from retenu.spool.card import Card

_CARD = re.compile(r"([0-9a-f]{12})\.json")
_LITTER = re.compile(r"\..*|~syncthing~.*|Thumbs\.db|desktop\.ini", re.S)


def card_name(id: str) -> str:
    return f"{id}.json"


def publish_card(exchange: Path, card: "Card") -> None:
    with contextlib.suppress(FileExistsError):  # an earlier attempt got this far
        content = card.model_dump_json().encode()
        durable.publish(exchange / card_name(card.deposit), content, key=card.deposit)


def list_cards(exchange: Path) -> dict[str, str]:
    """File names by id. A name that is no card's gets an id too, so that it can be reported.

    List this before the inbox. The filer removes in the other order, so a deposit then
    seen without its card is really unread, and a card without its deposit really has none.
    """
    return {
        match[1] if (match := _CARD.fullmatch(name)) else short_id(name): name
        for name in os.listdir(exchange)
        if not is_scratch(name) and not _LITTER.fullmatch(name)
    }
