"""Cards on disk, changed as a reader that had been taken over could, or as version 1 wrote them."""

import hashlib
import json
import shutil

from retenu.filer import check_card, exchange_files


def card_of(owner, id):
    return owner.home.exchange / f"{id}.card"


def edit_card(card, document=(), synthesis=(), **fields):
    """Change the manifest. A new `text` in `document` goes to its file, with the right hash."""
    manifest = json.loads((card / "card.json").read_bytes()) | fields
    manifest["document"] |= document
    manifest["synthesis"] |= synthesis
    if "text" in manifest["document"]:
        text = manifest["document"].pop("text").encode(errors="surrogateescape")
        (card / "text.txt").write_bytes(text)
        manifest["files"]["text.txt"] = hashlib.sha256(text).hexdigest()
    (card / "card.json").write_text(json.dumps(manifest))
    return card


def as_format_1(card):
    """Replace a card's folder with the one file that the first release would have written."""
    whole = check_card.parse(exchange_files.read(card)).model_copy(update={"format": 1})
    old = card.with_suffix(".json")
    old.write_text(whole.model_dump_json(exclude={"source": True, "document": {"attachments"}}))
    shutil.rmtree(card)
    return old
