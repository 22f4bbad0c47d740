"""Read an e-mail: its body and the messages that it forwards. Attachments are only named."""

import email
import email.policy
import email.utils
import hashlib
import re
from datetime import date
from email.message import Message
from typing import cast

from retenu.reader.sources.charset import decode
from retenu.reader.sources.clean_text import escape, field
from retenu.reader.sources.input import Raw
from retenu.reader.sources.markdown_builder import MarkdownBuilder
from retenu.reader.sources.mime_pictures import in_message, part_address
from retenu.reader.sources.web.whole_html import convert
from retenu.spool.card import MAX_ATTACHMENTS, Document
from retenu.system.errors import Code, Failure

_ESCAPED_QUOTE = re.compile(r"^\\>", re.M)


def read_mail(raw: Raw) -> Document:
    data = raw.read()
    if len(re.findall(rb"^From \S+ +\w{3} \w{3} .*\d{4}\s*^[\w-]+:", data, re.M)) > 1:
        raise Failure(Code.UNSUPPORTED, "it is a mailbox of several messages; deposit each one")
    message, builder = parse_message(data), MarkdownBuilder()
    attachments: list[str] = []
    _add_part(builder, message, attachments)
    if not builder.size and builder.unread:
        raise Failure(Code.EMPTY, f"the message has no text, only {', '.join(builder.unread[:5])}")
    raw.pictures.extend(in_message(builder.pictures, message))
    document = builder.document(header(message, "subject"), _sender(message), _day(message))
    names = tuple(attachments[:MAX_ATTACHMENTS])
    return document.model_copy(update={"attachments": names, "mail_key": _mail_key(message)})


def parse_message(data: bytes) -> Message:
    if b"\0" in data[:100] or b"\n" not in data[:2_000]:  # saved again by a text editor
        data = decode(data).encode()
    # The older policy keeps headers as they are, where the newer one raises on malformed ones.
    return email.message_from_bytes(data.removeprefix(b"\xef\xbb\xbf").lstrip())


def header(message: Message, name: str) -> str:
    value = next((value for key, value in message.raw_items() if key.lower() == name), "")
    text = " ".join(decode(value.encode("ascii", "surrogateescape")).split())
    return str(email.policy.default.header_factory("subject", text))


def content(part: Message) -> bytes:
    return cast(bytes | None, part.get_payload(decode=True)) or b""


def _add_part(builder: MarkdownBuilder, part: Message, attachments: list[str]) -> None:
    """Adds the part's text to `builder`, and the names of its attachments to `attachments`."""
    kind = part.get_content_type()
    inner = cast(list[Message], part.get_payload()) if part.is_multipart() else []
    name = part.get_filename()
    if kind in ("multipart/encrypted", "application/pkcs7-mime", "application/x-pkcs7-mime"):
        if part.get_param("smime-type") == "signed-data":
            raise Failure(Code.UNSUPPORTED, "the message is wrapped in its S/MIME signature")
        raise Failure(Code.ENCRYPTED, "the message is encrypted")
    if kind == "multipart/alternative" and inner:
        versions = [MarkdownBuilder() for _ in inner]
        for version, one in zip(versions, inner, strict=True):
            _add_part(version, one, attachments)
        # The last version is the richest, unless it is a stub such as "View this in a browser".
        most = max(version.size for version in versions)
        best = next(version for version in reversed(versions) if version.size * 4 >= most)
        builder.add_with_pictures(best.document().text, best.pictures)
        builder.unread += dict.fromkeys(name for version in versions for name in version.unread)
    elif inner:
        for one in inner[:1] if kind == "multipart/signed" else inner:
            if kind == "message/rfc822":
                builder.heading(header(one, "subject"), 2)
            _add_part(builder, one, attachments)
    elif part.get_content_disposition() == "attachment" or not _is_body(kind):
        if kind.startswith("image/"):  # if the HTML shows it too, that first place is kept
            builder.picture(part_address(part))
        if not (kind.startswith("image/") and "content-id" in part and _is_inline(part)):
            shown = email.policy.default.header_factory("subject", name) if name else f"({kind})"
            attachments.append(field(str(shown)))
            builder.unread.append(f"the attachment {shown}")
    elif kind == "text/html":
        body = convert(content(part), part.get_content_charset())
        builder.add_with_pictures(body.markdown, body.pictures)
        builder.unread += body.unread
    else:
        builder.add(_plain(part))


def _is_body(kind: str) -> bool:
    """A multipart whose boundary is lost is left as text."""
    return kind in ("text/plain", "text/html", "text/markdown") or kind.startswith("multipart/")


def _is_inline(part: Message) -> bool:
    return part.get_content_disposition() != "attachment"


def _plain(part: Message) -> str:
    text = decode(content(part), part.get_content_charset()).strip()
    if text.startswith("-----BEGIN PGP MESSAGE-----"):
        raise Failure(Code.ENCRYPTED, "the message is encrypted")
    if str(part.get_param("format")).lower() == "flowed":
        joint = "" if str(part.get_param("delsp")).lower() == "yes" else " "
        text = re.sub(r"(?<!\n--) \n(?:>+ ?)?(?=.)", joint, text)
    return _ESCAPED_QUOTE.sub(">", escape(text))


def _sender(message: Message) -> str:
    name, _, address = header(message, "from").partition("<")
    return name.strip(' "') or address.strip("> ")


def _mail_key(message: Message) -> str:
    """Tells apart two messages with one subject and one body."""
    headers = "\n".join(header(message, name) for name in ("from", "to", "cc", "date"))
    return hashlib.sha256(headers.encode(errors="replace")).hexdigest()


def _day(message: Message) -> date | None:
    value = header(message, "date")
    try:
        if value[4:5] == "-":
            return date.fromisoformat(value[:10])
        return email.utils.parsedate_to_datetime(value).date()
    except (ValueError, OverflowError):
        return None
