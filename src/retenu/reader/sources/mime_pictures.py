"""Find the pictures that a message's HTML points to among the message's own parts."""

from email.message import Message
from urllib.parse import unquote

from retenu.reader.sources.pictures import Picture, Scheme


def in_message(pictures: list[Picture], message: Message) -> list[Picture]:
    """Those that are only on the web are left out."""
    origins = {}
    for number, part in enumerate(message.walk()):
        location = "".join(str(part.get("content-location", "")).split())
        for address in filter(None, (location, part_address(part))):
            origins[unquote(address)] = Scheme.MIME.origin(number)
    return [
        each if each.data_address else each.found_at(origins[unquote(each.origin)])
        for each in pictures
        if each.data_address or unquote(each.origin) in origins
    ]


def part_address(part: Message) -> str:
    """Its cid: address. A part with no Content-ID gets one that holds while it is in memory."""
    return "cid:" + ascii(str(part.get("content-id", id(part))).strip("<> \r\n\t"))[1:-1]
