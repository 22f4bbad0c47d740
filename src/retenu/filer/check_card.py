"""Takes a card from the exchange, which is hostile ground, and checks it."""

import os
from pathlib import Path

from pydantic import ValidationError

from retenu.spool.card import Card, first_complaint
from retenu.spool.deposit import Deposit, short_id
from retenu.system import untrusted_files
from retenu.system.errors import Code, Failure

MAX_CARD_BYTES = 400 << 20


def read_bytes(path: Path) -> bytes:
    """Read once: these bytes are checked, filed and archived, whatever the file becomes."""
    try:
        with untrusted_files.open_regular(path) as file:
            before = os.fstat(file.fileno())
            if before.st_nlink != 1:
                raise invalid("it is a hard link")
            if before.st_size > MAX_CARD_BYTES:
                raise invalid(f"it is over {MAX_CARD_BYTES >> 20} MB")
            data = file.read(before.st_size + 1)
            after = os.fstat(file.fileno())
    except untrusted_files.NotRegular as error:
        raise invalid(str(error)) from None
    if untrusted_files.stamp(after) != untrusted_files.stamp(before) or len(data) != before.st_size:
        raise invalid("it changed while it was read")
    return data


def parse(data: bytes) -> Card:
    try:
        return Card.model_validate_json(data, strict=True)
    except ValidationError as error:
        for complaint in error.errors():
            version = complaint["input"]
            if complaint["loc"] == ("format",) and isinstance(version, int) and version > 1:
                raise Failure(Code.NEWER_FORMAT, f"the card has format {version}, not 1") from None
        raise invalid(first_complaint(error)) from None


def check(card: Card, deposit: Deposit) -> None:
    if (card.deposit, card.entry) != (deposit.id, short_id(deposit.entry)):
        raise invalid("it answers another deposit")
    if deposit.fault or (bool(card.download), bool(card.sha256)) != (
        deposit.is_link,
        not deposit.is_link,
    ):
        raise invalid("it is not of its deposit's kind")
    text = card.document.text
    if not text.strip():
        raise invalid("it has no text")
    for point in card.synthesis.points:
        if not text.startswith(point.quote, point.offset):
            raise invalid("one of its quotes is not in the source's text")


def invalid(why: str) -> Failure:
    return Failure(Code.INVALID_CARD, f"the card was refused: {why}")
