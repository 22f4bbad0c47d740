"""Read RTF, with the footnotes, headings and tables that converters to plain text drop."""

import codecs
import re
from dataclasses import dataclass, replace

from retenu.reader.sources.input import Raw
from retenu.reader.sources.markdown_builder import MarkdownBuilder
from retenu.spool.card import Document

_TOKEN = re.compile(
    rb"\\([a-zA-Z]{1,32})(-?\d{1,10})? ?|\\'([0-9a-fA-F]{2})|\\(.)|([{}])|([^\\{}\r\n]+)", re.S
)
_SKIPPED = re.compile(
    "colortbl|stylesheet|info|pict|objdata|fldinst|(?:header|footer)[lrf]?|nonshppict|shprslt"
    r"|xe|tc|nonesttables|filetbl|revtbl|listtable|listoverridetable|sp|\*"
)
_CHARACTERS = {
    "line": "\n",
    "tab": " ",
    "emspace": " ",
    "enspace": " ",
    "qmspace": " ",
    "nestcell": " ",
    "emdash": "—",
    "endash": "–",
    "bullet": "•",
    "~": "\xa0",
    "_": "-",
    "lquote": "‘",
    "rquote": "’",
    "ldblquote": "“",
    "rdblquote": "”",
}
_FONT_CODE_PAGES = {
    77: 10000,
    128: 932,
    129: 949,
    134: 936,
    136: 950,
    161: 1253,
    162: 1254,
    163: 1258,
    177: 1255,
    178: 1256,
    186: 1257,
    204: 1251,
    222: 874,
    238: 1250,
}
_FILE_CODE_PAGES = {"mac": 10000, "pc": 437, "pca": 850}


@dataclass
class _Group:
    """The settings that last until a closing brace. Text goes to `target`, if there is one."""

    target: list[str] | None
    font: int = 0
    fallback_size: int = 1
    hidden: bool = False
    level: int = 0
    in_table: bool = False


def read_rtf(raw: Raw) -> Document:
    return _Reader().read(raw.read())


class _Reader:
    def __init__(self) -> None:
        self.builder = MarkdownBuilder()
        self.line: list[str] = []
        self.fields: dict[str, list[str]] = {"title": [], "author": [], "listtext": []}
        self.notes: list[list[str]] = []
        self.rows: list[list[str]] = [[]]
        self.group = _Group(self.line)
        self.undecoded = bytearray()  # one character may take several bytes
        # Each Unicode character is followed by a substitute for old readers. This many of its bytes
        # are still to be skipped.
        self.bytes_to_skip = 0
        self.code_page = 1252
        self.fonts: dict[int, int] = {}
        self.default_font = 0
        # The target from before a group was skipped by `\*`. The next control word restores it if
        # the group is a footnote or a text box.
        self.suspended_target: list[str] | None = None

    def read(self, data: bytes) -> Document:
        outer: list[_Group] = []
        position = 0
        while token := _TOKEN.search(data, position):
            position = token.end()
            word, argument, code, symbol, brace, text = token.groups()
            if code or text or symbol in (b"\\", b"{", b"}"):
                run = bytes([int(code, 16)]) if code else text or symbol
                if self.group.target is not None:
                    self.undecoded += run[self.bytes_to_skip :]
                self.bytes_to_skip = max(0, self.bytes_to_skip - len(run))
                continue
            self._flush()
            if brace == b"{":
                outer.append(self.group)
                self.group = replace(self.group)
            elif brace and len(outer) <= 1:
                break
            elif brace:
                self.group = outer.pop()
            elif word == b"bin":
                position += max(0, int(argument or 0))
            else:
                self._apply_control_word((word or symbol).decode("latin-1"), int(argument or 1))
        else:
            self.builder.unread.append("the end of the file, which is cut off")
        self._flush()
        self.group.in_table = False
        self._end_paragraph()
        for label, note in enumerate(self.notes, 1):
            self.builder.footnote(label, _pop_text(note))
        return self.builder.document(
            _pop_text(self.fields["title"]), _pop_text(self.fields["author"])
        )

    def _apply_control_word(self, word: str, value: int) -> None:
        group, suspended, self.suspended_target = self.group, self.suspended_target, None
        match word:
            case "u":
                self._write(chr(value % 0x10000))
                self.bytes_to_skip = group.fallback_size
            case "uc":
                group.fallback_size = max(0, value)
            case "f":
                group.font = value
            case "deff":
                self.default_font = group.font = value
            case "fcharset" if value in _FONT_CODE_PAGES:
                self.fonts[group.font] = _FONT_CODE_PAGES[value]
            case "ansicpg" | "mac" | "pc" | "pca":
                self.code_page = _FILE_CODE_PAGES.get(word, value)
            case "v" | "deleted":
                group.hidden = bool(value)
            case "plain":
                group.hidden, group.font = False, self.default_font
            case "pard":
                group.level, group.in_table = 0, False
            case "outlinelevel":
                group.level = value + 1 if 0 <= value < 9 else 0
            case "intbl":
                group.in_table = True
            case "title" | "author" | "listtext" | "pntext":
                group.target = self.fields.get(word, self.fields["listtext"])
            case "shpinst":  # holds a text box
                group.target = suspended
            case "footnote" if group.target is not None or suspended is not None:
                self.notes.append([])
                self.line.append(f"[^{len(self.notes)}]")
                group.target = self.notes[-1]
            case "cell" if group.target is self.line:
                self.rows[-1].append(_pop_text(self.line))
            case "row":
                self.rows.append([])
            case "par" | "sect" | "page" | "\n" | "\r":
                if group.target is self.line and not group.in_table:
                    self._end_paragraph()
                else:
                    self._write(" ")
            case _ if word in _CHARACTERS:
                self._write(_CHARACTERS[word])
            case _ if word == "fonttbl" or _SKIPPED.fullmatch(word):
                self.suspended_target, group.target = group.target, None

    def _write(self, text: str) -> None:
        if self.group.target is not None and not self.group.hidden:
            self.group.target.append(text)

    def _flush(self) -> None:
        self.bytes_to_skip = 0
        if self.undecoded:
            code_page = self.fonts.get(self.group.font, self.code_page)
            self._write(self.undecoded.decode(_codec(code_page), "replace"))
            self.undecoded.clear()

    def _end_paragraph(self) -> None:
        self.builder.table(self.rows)
        self.rows = [[]]
        text, marker = _pop_text(self.line), _pop_text(self.fields["listtext"]).strip()
        if self.group.level:
            self.builder.heading(text, self.group.level)
        elif marker:
            self.builder.item(text, 0, marker if re.fullmatch(r"\d+[.)]", marker) else "-")
        else:
            self.builder.paragraph(text)


def _pop_text(pieces: list[str]) -> str:
    """Join the pieces and empty the list. This also joins the surrogate pairs of emoji."""
    text = "".join(pieces).encode("utf-16", "surrogatepass").decode("utf-16", "ignore")
    pieces.clear()
    return text


def _codec(code_page: int) -> str:
    try:
        return codecs.lookup("mac_roman" if code_page == 10000 else f"cp{code_page}").name
    except LookupError:
        return "cp1252"
