"""Say why a file of no known kind cannot be read."""

import re

from retenu.reader.sources.sniff import BINARY_SUFFIXES, Sample
from retenu.system.errors import Code, Failure

_COMPOUND_FILE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"
_ENCRYPTED_STREAM = "EncryptedPackage".encode("utf-16-le")
_OTHER_KINDS = {
    rb"PK\x05\x06|Rar!|7z\xbc\xaf|\x1f\x8b|BZh|\xfd7zXZ|\x28\xb5\x2f\xfd|.{257}ustar": "an archive",
    rb"\x7fELF|MZ|\xcf\xfa\xed\xfe": "a program",
    rb".{60}BOOKMOBI": "a Kindle book",
    rb"%!PS": "PostScript",
    rb"AT&TFORM": "DjVu",
}


def refusal(sample: Sample) -> Failure:
    if sample.head.startswith(_COMPOUND_FILE):
        if _is_encrypted(sample):
            return Failure(Code.ENCRYPTED, "the Office file is protected by a password")
        return Failure(
            Code.UNSUPPORTED,
            "it is in an old binary Office format (.doc, .xls, .ppt, .msg); "
            "save it as .docx, .xlsx, .pptx or .eml",
        )
    if sample.suffix in BINARY_SUFFIXES:
        return Failure(Code.CORRUPT, f"it is named {sample.suffix}, but its content is not that")
    if sample.parts:
        return Failure(Code.UNSUPPORTED, "it is a zip archive; deposit the files that are in it")
    if sample.text.startswith("<"):
        return Failure(Code.UNSUPPORTED, "it is XML data, such as a feed or a drawing")
    for signature, name in _OTHER_KINDS.items():
        if re.match(signature, sample.head, re.S):
            return Failure(Code.UNSUPPORTED, f"it is {name}, which cannot be read")
    return Failure(Code.UNSUPPORTED, "it is not a kind of file that can be read")


def _is_encrypted(sample: Sample) -> bool:
    """Look for the encrypted stream's name. It never spans two sectors, so nor two blocks."""
    sample.raw.file.seek(0)
    return any(
        _ENCRYPTED_STREAM in block for block in iter(lambda: sample.raw.file.read(1 << 20), b"")
    )
