"""Build a document's Markdown block by block, with its marks and a list of unread parts."""

import re
import unicodedata
from collections.abc import Iterable
from datetime import date
from typing import Literal

from retenu.reader.sources.clean_text import clean, collapse_spaces, escape, field
from retenu.reader.sources.completeness import missing_text
from retenu.reader.sources.input import check_length
from retenu.reader.sources.pictures import Picture, picture
from retenu.spool.card import Document, Mark

_MAX_UNREAD = 50
_MAX_LIST_DEPTH = 5
_MAX_HEADING_LENGTH = 300
_CHARACTERS_PER_PICTURE = 200
# In a wider table, padding the short rows could take more room than the cells themselves.
_MAX_PADDED_WIDTH = 50
_LIST_MARKER = re.compile(r"-|\d{1,9}[.)]")
_INLINE_MARK = re.compile(r"[\^_]\(([^()]*)\)|~~")


class MarkdownBuilder:
    def __init__(self) -> None:
        self.unread: list[str] = []
        self.pictures: list[Picture] = []
        self.size = 0
        self._pieces: list[str] = []
        self._marks: list[Mark] = []
        self._pending_mark: Mark | None = None
        # The source's depths of the last block and its parents, if that block is a list item.
        self._depths: list[int] = []
        self._ends_with_code = False

    def mark(self, unit: Literal["slide", "second"], value: int) -> None:
        """Put a mark before the next text that is added, if any is."""
        self._pending_mark = Mark(offset=0, unit=unit, value=value)

    def add(self, markdown: str, separator: str = "\n\n") -> None:
        if not markdown:
            return
        separator = separator if self.size else ""
        if self._pending_mark and not (
            self._marks and self._marks[-1].value == self._pending_mark.value
        ):
            self._marks.append(
                self._pending_mark.model_copy(update={"offset": self.size + len(separator)})
            )
        self._pieces += (separator, markdown)
        self.size += len(separator) + len(markdown)
        self._pending_mark, self._depths, self._ends_with_code = None, [], False
        check_length(self.size)

    def picture(self, origin: str, caption: str = "") -> None:
        self.pictures.append(picture(self.size, origin, caption))

    def add_with_pictures(self, markdown: str, pictures: Iterable[Picture]) -> None:
        """The pictures' offsets are within `markdown`."""
        self.add(markdown)
        start = self.size - len(markdown)
        self.pictures += (each.moved(start + each.offset) for each in pictures)

    def paragraph(self, text: str) -> None:
        lines = "\n".join(map(collapse_spaces, text.split("\n"))).strip()
        self.add(escape(re.sub("\n{3,}", "\n\n", lines)))

    def code(self, text: str) -> None:
        """Add lines to the listing that the text ends with, or else begin one."""
        lines = "\n".join(clean(line).rstrip() for line in text.replace("\xa0", " ").split("\n"))
        # Four spaces keep a fence that is part of the code from closing the listing.
        lines = re.sub("(?m)^(?= {0,3}```)", "    ", lines)
        if self._ends_with_code:
            self._pieces[-1] = self._pieces[-1].removesuffix("```")
            self.size -= len("```")
            self.add(f"{lines}\n```", separator="")
        elif lines.strip():
            self.add(f"```\n{lines}\n```")
        else:
            return
        self._ends_with_code = True

    def heading(self, text: str, level: int) -> None:
        # Text this long is a paragraph that was given a heading's style.
        if len(text) > _MAX_HEADING_LENGTH:
            self.paragraph(text)
        elif title := collapse_spaces(text):
            self.add(f"{'#' * max(1, min(level, 6))} {escape(title)}")

    def item(self, text: str, depth: int = 0, marker: str = "-") -> None:
        """A label that Markdown has no list for, such as "2.1" or "(a)", follows a bullet."""
        if line := collapse_spaces(text):
            if not _LIST_MARKER.fullmatch(marker):
                marker, line = "-", collapse_spaces(f"{marker} {line}")
            parents = [parent for parent in self._depths if parent < depth][:_MAX_LIST_DEPTH]
            separator = "\n" if self._depths else "\n\n"
            self.add(f"{'    ' * len(parents)}{marker} {escape(line)}", separator)
            self._depths = [*parents, depth]

    def footnote(self, label: object, text: str) -> None:
        if line := collapse_spaces(text):
            self.add(f"[^{label}]: {escape(line)}")

    def comment(self, origin: str, text: str) -> None:
        if text.strip():
            self.paragraph(f"Comment ({origin or '?'}): {text.strip()}")

    def sparse_table(self, rows: list[dict[int, str]]) -> None:
        """A table from each row's cells by column number. Empty columns are left out."""
        used = sorted({column for row in rows for column in row})
        ranks = {column: rank for rank, column in enumerate(used)}
        self.table(
            (row.get(column, "") for column in used[: ranks[max(row)] + 1]) for row in rows if row
        )

    def table(self, cells: Iterable[Iterable[str]]) -> None:
        rows, size = [], self.size
        for row in cells:
            values = [collapse_spaces(cell) if cell else "" for cell in row]
            while values and not values[-1]:
                values.pop()
            if values:
                rows.append(values)
                size += sum(map(len, values)) + len(values)
                check_length(size)
        # A lone cell above a table is its title, and a single column is only a layout.
        start = next((n for n, row in enumerate(rows) if sum(map(bool, row)) > 1), len(rows))
        if 0 < start < len(rows) and len(rows[start - 1]) == len(rows[start]):
            # This row is a header in which only the last column has a name.
            start -= 1
        for values in rows[:start]:
            self.paragraph(values[-1])
        if rows := rows[start:]:
            width = max(map(len, rows))
            if width <= _MAX_PADDED_WIDTH:
                rows = [row + [""] * (width - len(row)) for row in rows]
            rows[:1] = [rows[0] + [""] * (width - len(rows[0])), ["---"] * width]
            lines = (" | ".join(cell.replace("|", r"\|") for cell in row) for row in rows)
            self.add(escape("\n".join(f"| {line} |" for line in lines)))

    def skip(self, count: int, noun: str) -> None:
        """Record that `count` things of this kind were not read."""
        if count:
            self.unread.append(f"{count} {noun}{'s' * (count > 1)}")

    def skip_pictures(self, count: int) -> None:
        """Record the pictures as unread, if there is so little text that they are the content."""
        self.skip(count if self.size < count * _CHARACTERS_PER_PICTURE else 0, "picture")

    def report_missing(self, visible: str) -> None:
        """Record it if much of `visible`, the source's text with no marks, was not added."""
        kept = _INLINE_MARK.sub(r"\1", "".join(self._pieces))
        # NFKC puts raised and lowered digits back on the line.
        kept, visible = (unicodedata.normalize("NFKC", text) for text in (kept, clean(visible)))
        self.unread += missing_text(kept, visible)

    def document(
        self,
        title: str = "",
        author: str | None = None,
        published: date | None = None,
        *,
        kind: Literal["document", "recording"] = "document",
        lang: str | None = None,
    ) -> Document:
        unread = list(map(field, self.unread))
        if len(unread) > _MAX_UNREAD:
            unread[_MAX_UNREAD - 1 :] = [f"{len(unread) - _MAX_UNREAD + 1} more parts"]
        return Document(
            kind=kind,
            text="".join(self._pieces),
            title=field(title),
            author=field(author or "") or None,
            published=published,
            lang=lang,
            marks=tuple(self._marks),
            unread=tuple(unread),
        )
