"""Read RTF, with the footnotes, headings and tables that converters to plain text drop."""

import re
from collections import Counter, defaultdict
from dataclasses import replace

from retenu.reader.sources.inline_marks import footnote_mark
from retenu.reader.sources.input import Raw
from retenu.reader.sources.markdown_builder import MarkdownBuilder
from retenu.reader.sources.office.rtf_equations import read_equation
from retenu.reader.sources.office.rtf_groups import Group
from retenu.reader.sources.office.rtf_tables import Table
from retenu.reader.sources.office.rtf_tokens import join_surrogates, tokens
from retenu.reader.sources.office.runs import Run, Style, field_link, field_symbol, join_runs
from retenu.reader.sources.office.zip_package import without_placeholders
from retenu.spool.card import Document

_SKIPPED = re.compile(
    "colortbl|stylesheet|info|pict|objdata|(?:header|footer)[lrf]?|nonshppict|shprslt"
    r"|xe|tc|nonesttables|filetbl|revtbl|listtable|listoverridetable|sp|pn|\*"
)
_CHARACTERS = {
    **dict.fromkeys(("tab", "emspace", "enspace", "qmspace", "nestcell", "cell", "column"), " "),
    "line": "\n",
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
_FIELDS = ("title", "author", "listtext", "pntext", "fldinst", "atnauthor")
# Five plain words in a row are prose, unless a semicolon ends them as the name of a font or style.
_PROSE = re.compile(rb"(?<= )((?:[A-Za-z0-9,.]{1,30} ){5,})([\w ]{0,40};)?")


def read_rtf(raw: Raw) -> Document:
    return _Reader(raw.read()).read()


class _Reader:
    def __init__(self, data: bytes) -> None:
        self.data, self.tokens = data, tokens(data)
        self.builder = MarkdownBuilder()
        self.line: list[Run] = []
        self.fields: dict[str, list[Run]] = defaultdict(list)
        self.notes: list[list[Run]] = []
        self.comments: list[tuple[str, list[Run]]] = []
        self.boxes: list[list[Run]] = []
        self.table = Table()
        self.group = Group(self.line)
        self.outer: list[Group] = []
        self.font_table: list[Run] = []
        self.font_names: dict[int | None, str] = {}
        self.counts: Counter[str] = Counter()
        self.hidden_passages = 0
        # The target from before a group was skipped by `\*`. The next control word restores it if
        # the group is one that we read, such as a footnote or a text box.
        self.suspended_target: list[Run] | None = None

    def read(self) -> Document:
        is_closed = False
        for word, value, text in self.tokens:
            if word == "text":
                self._write(text)
            elif word == "{":
                self.outer.append(self.group)
                self.group = replace(self.group)
            elif word == "}" and len(self.outer) > 1:
                self.group = self.outer.pop()
            elif word == "}":  # the end, unless the brace is a stray one: so read on
                is_closed = True
            else:
                self._apply_control_word(word, value)
        if not is_closed or len(self.outer) > 1:
            self.builder.unread.append("the end of the file, which is cut off")
        return self._finish()

    def _finish(self) -> Document:
        builder = self.builder
        self._end_paragraph()
        for label, note in enumerate(self.notes, 1):
            builder.footnote(label, _pop_text(note))
        for author, comment in self.comments:
            builder.comment(author, _pop_text(comment))
        builder.skip(self.counts["deleted"], "tracked deletion")
        builder.skip(self.hidden_passages, "hidden passage")
        builder.skip(self.counts["objdata"], "embedded object")
        builder.skip_pictures(self.counts["pict"])
        title, author = (_pop_text(self.fields[name]).strip() for name in ("title", "author"))
        prose = (words for words, name_ending in _PROSE.findall(self.data) if not name_ending)
        builder.report_missing(b"".join(prose).decode())
        metadata = without_placeholders(title, [author])
        return builder.document(metadata.title, metadata.author)

    def _apply_control_word(self, word: str, value: int) -> None:
        group, suspended, self.suspended_target = self.group, self.suspended_target, None
        target = suspended if group.target is None else group.target
        self.counts[word] += bool(value) and target is not None
        match word:
            case "fonttbl":
                group.target = self.font_table
            case "fldinst" | "listtext" | "pntext" | "fldrslt" if target is None:
                pass
            case _ if word in _FIELDS:
                group.target = self.fields["listtext" if word == "pntext" else word]
                if word == "fldinst":
                    group.target.clear()
            case "fldrslt":
                instruction = "".join(run.text for run in self.fields.pop("fldinst", []))
                group.style = group.style._replace(link=field_link(instruction) or group.style.link)
                if symbol := field_symbol(instruction):
                    self._write(symbol)
                    group.target = None
            case "shpinst" | "do" | "shppict":  # these hold a text box or a picture
                group.target = target
            case "shptxt" | "dptxbxtext" if target is not None:
                group.target = []
                self.boxes.append(group.target)
            case "footnote" if target is not None:
                group.target, group.style = [], Style()
                self.notes.append(group.target)
                target.append(Run(footnote_mark(str(len(self.notes)))))
            case "annotation":
                group.target, group.style = [], Style()
                self.comments.append((_pop_text(self.fields["atnauthor"]).strip(), group.target))
            case "mmath" if len(self.outer) > 1:
                runs = read_equation(self.tokens)
                if target is not None and not group.deleted:
                    target += runs
                self.group = self.outer.pop()
            case "trowd" if group.target is self.line:
                self.table.edges = []
            case "cellx" if group.target is self.line:
                self.table.edges.append(value)
            case "cell" if group.target is self.line:
                self.table.cells.append(self._pop_line())
            case "row" if group.target is self.line:
                self.table.end_row()
            case "par" | "sect" | "page" | "\n" | "\r":
                if group.target is self.line and not group.in_table:
                    self._end_paragraph()
                else:
                    self._write(" ")
            case _ if word in _CHARACTERS:
                self._write(_CHARACTERS[word], in_font=False)
            case _ if _SKIPPED.fullmatch(word):
                self.suspended_target, group.target = group.target, None
            case _:
                group.format(word, value)

    def _write(self, text: str, in_font: bool = True) -> None:
        group = self.group
        if group.target is self.font_table:
            self.font_names.setdefault(group.font, text.strip("; "))
        elif group.target is not None and not group.deleted:
            if group.target is self.line and group.in_table and self.fields["listtext"]:
                self.line.append(Run(f"{self._pop_label()} "))
            font = self.font_names.get(group.font, "") if in_font else ""
            group.target.append(Run(text, group.style._replace(font=font)))

    def _pop_line(self) -> str:
        self.hidden_passages += any(run.style.hidden and run.text.strip() for run in self.line)
        return _pop_text(self.line)

    def _pop_label(self) -> str:
        label = _pop_text(self.fields["listtext"]).strip()
        # Word's second level of bullets is the letter "o".
        return label if any(map(str.isalnum, label)) and label != "o" else ""

    def _end_paragraph(self) -> None:
        self.builder.sparse_table(self.table.pop_rows())
        is_item = bool(self.fields["listtext"])
        text, label = self._pop_line(), self._pop_label()
        if self.group.heading_level and text.strip():
            self.builder.heading(f"{label} {text}", self.group.heading_level)
        elif is_item:
            self.builder.item(text, self.group.list_depth, label)
        else:
            self.builder.paragraph(text)
        for box in self.boxes:
            self.builder.paragraph(_pop_text(box))
        self.boxes.clear()


def _pop_text(runs: list[Run]) -> str:
    """Join the runs and empty the list."""
    text = join_surrogates(join_runs(runs))
    runs.clear()
    return text
