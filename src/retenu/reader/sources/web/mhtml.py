"""Read a page that a browser saved as one file."""

import io

from retenu.reader.sources.claimed_address import web_address
from retenu.reader.sources.input import Raw
from retenu.reader.sources.mail import content, header, parse_message
from retenu.reader.sources.mime_pictures import in_message
from retenu.reader.sources.web.read import read_html
from retenu.spool.card import Document
from retenu.system.errors import Code, Failure


def read_mhtml(raw: Raw) -> Document:
    archive = parse_message(raw.read())
    pages = [part for part in archive.walk() if "html" in part.get_content_subtype()]
    if not pages:
        raise Failure(Code.CORRUPT, "the saved page has no HTML in it")
    # The other pages are its frames.
    start = archive.get_param("start")
    page = next((part for part in pages if start and part["content-id"] == start), pages[0])
    location = header(page, "content-location") or header(archive, "snapshot-content-location")
    document = read_html(
        Raw(
            io.BytesIO(content(page)),
            url=location if location.startswith(("http://", "https://")) else None,
            content_type=header(page, "content-type"),
            wants_pictures=raw.wants_pictures,
            pictures=raw.pictures,
        )
    )
    raw.pictures[:] = in_message(raw.pictures, archive)
    changes = {
        "title": document.title or header(archive, "subject"),
        "saved_from": web_address(location) or document.saved_from,
    }
    return document.model_copy(update=changes)
