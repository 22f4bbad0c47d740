"""The formatting that RTF's control words set, which lasts until the end of their group."""

from dataclasses import dataclass

from retenu.reader.sources.office.runs import Run, Style, shifted_by

_DEFAULT_SHIFT = 6  # half-points
_OUTLINE_LEVELS = 9
_PLAIN = Style()


@dataclass
class Group:
    """Text goes to `target`, if there is one."""

    target: list[Run] | None
    style: Style = _PLAIN
    font: int | None = None
    deleted: bool = False
    heading_level: int = 0
    list_depth: int = 0
    in_table: bool = False

    def format(self, word: str, value: int) -> None:
        match word:
            case "f":
                self.font = value
            case "v":
                self.style = self.style._replace(hidden=bool(value))
            case "deleted":
                self.deleted = bool(value)
            case "strike" | "striked":
                self.style = self.style._replace(struck=bool(value))
            case "super" if value:
                self.style = self.style._replace(position="superscript")
            case "sub" if value:
                self.style = self.style._replace(position="subscript")
            case "nosupersub" | "super" | "sub":
                self.style = self.style._replace(position="baseline")
            case "up" | "dn":
                shift = _DEFAULT_SHIFT if value == 1 else value  # 1 stands for no argument
                position = shifted_by(shift if word == "up" else -shift)
                self.style = self.style._replace(position=position)
            case "plain":
                self.style, self.font, self.deleted = Style(link=self.style.link), None, False
            case "pard":
                self.heading_level, self.list_depth, self.in_table = 0, 0, False
            case "outlinelevel":
                self.heading_level = value + 1 if 0 <= value < _OUTLINE_LEVELS else 0
            case "ilvl":
                self.list_depth = max(0, value)
            case "intbl":
                self.in_table = True
