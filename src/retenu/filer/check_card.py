"""Turns a card's files into a card, and checks that it answers its deposit."""

import hashlib
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from retenu.filer.exchange_files import CardFiles, invalid
from retenu.spool.card import (
    DOWNLOAD_FILE,
    FIGURE_SIGNATURES,
    FORMAT,
    MANIFEST_FILE,
    MAX_ALL_FIGURES_BYTES,
    MAX_FIGURE_BYTES,
    TEXT_FILE,
    Card,
    Document,
    Download,
    Manifest,
    Synthesis,
    first_complaint,
)
from retenu.spool.deposit import Deposit, short_id
from retenu.system.errors import Code, Failure

Model = TypeVar("Model", bound=BaseModel)


class _AnyFormat(BaseModel):
    format: int


def parse(files: CardFiles) -> Card:
    if MANIFEST_FILE not in files.contents:
        raise invalid(f"it has no {MANIFEST_FILE}")
    manifest = parse_manifest(files.contents[MANIFEST_FILE])
    expected = {MANIFEST_FILE, *_files_beside(manifest)}
    if files.has_extra_files or files.contents.keys() - expected:
        raise invalid("it holds an extra file")
    if missing := expected - files.contents.keys():
        raise invalid(f"it has no {min(missing)}")
    return manifest if isinstance(manifest, Card) else assemble(manifest, files.contents)


def parse_manifest(data: bytes) -> Manifest | Card:
    """In format 1, this one file is the whole card."""
    version = _validate(_AnyFormat, data).format
    if version > FORMAT:
        raise Failure(Code.NEWER_FORMAT, f"the card has format {version}, not {FORMAT}")
    return _validate(Card, data) if version == 1 else _validate(Manifest, data)


def assemble(manifest: Manifest, contents: dict[str, bytes]) -> Card:
    """Join a manifest and the files beside it, which must be those whose hashes it gives."""
    hashes = {name: hashlib.sha256(contents[name]).hexdigest() for name in _files_beside(manifest)}
    if hashes != manifest.files:
        raise invalid("its files do not have the hashes in its manifest")
    try:
        text = contents[TEXT_FILE].decode()
    except UnicodeDecodeError:
        raise invalid("its text is not UTF-8") from None
    download = None
    if manifest.download:
        download = Download(**dict(manifest.download), content=contents[DOWNLOAD_FILE])
    return Card(
        format=manifest.format,
        deposit=manifest.deposit,
        entry=manifest.entry,
        source=manifest.source,
        sha256=manifest.sha256,
        document=Document(**dict(manifest.document), text=text),
        synthesis=manifest.synthesis,
        download=download,
        pictures={figure.file: contents[figure.file] for figure in manifest.document.figures},
        is_redo=manifest.is_redo,
    )


def lacks_a_file(files: CardFiles) -> bool:
    if MANIFEST_FILE not in files.contents:
        return True
    manifest = parse_manifest(files.contents[MANIFEST_FILE])
    return any(name not in files.contents for name in _files_beside(manifest))


def check(card: Card, deposit: Deposit) -> None:
    has_its_ids = (card.deposit, card.entry) == (deposit.id, short_id(deposit.entry))
    if not has_its_ids or card.source not in (None, deposit.name):
        raise invalid("it answers another deposit")
    # A link's card has a download and no hash of a file, and a file's card the reverse.
    is_of_its_kind = bool(card.download) == deposit.is_link and bool(card.sha256) != deposit.is_link
    if deposit.fault or not is_of_its_kind or card.is_redo != bool(deposit.redo):
        raise invalid("it is not of its deposit's kind")
    text = card.document.text
    if not text.strip():
        raise invalid("it has no text")
    check_quotes(card.synthesis, text)
    _check_figures(card)


def check_quotes(synthesis: Synthesis, text: str) -> None:
    for point in synthesis.all_points():
        if not text.startswith(point.quote, point.offset):
            raise invalid("one of its quotes is not in the source's text")


def _check_figures(card: Card) -> None:
    """The filer decodes no picture: it checks only their number, size and first bytes."""
    figures = card.document.figures
    if sorted(figure.file for figure in figures) != sorted(card.pictures):
        raise invalid("it does not have one picture for each figure")
    offsets = [*(figure.offset for figure in figures), len(card.document.text)]
    if offsets != sorted(offsets):
        raise invalid("its figures are out of order, or outside its text")
    sizes = [len(content) for content in card.pictures.values()]
    if max(sizes, default=0) > MAX_FIGURE_BYTES or sum(sizes) > MAX_ALL_FIGURES_BYTES:
        raise invalid("its pictures are too large")
    for name, content in card.pictures.items():
        if not content.startswith(FIGURE_SIGNATURES[name.rpartition(".")[2]]):
            raise invalid(f"its {name} is not the kind of picture that its name says")


def _files_beside(manifest: Manifest | Card) -> list[str]:
    if isinstance(manifest, Card):
        return []
    pictures = [figure.file for figure in manifest.document.figures]
    return [TEXT_FILE, *([DOWNLOAD_FILE] if manifest.download else []), *pictures]


def _validate(model: type[Model], data: bytes) -> Model:
    try:
        return model.model_validate_json(data, strict=True)
    except ValidationError as error:
        raise invalid(first_complaint(error)) from None
