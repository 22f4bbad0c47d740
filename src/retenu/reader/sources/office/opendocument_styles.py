"""Find the formatting and the automatic numbers that an OpenDocument's styles give its text."""

import re

from retenu.reader.sources.office.numbering import Level
from retenu.reader.sources.office.runs import Style
from retenu.reader.sources.office.zip_package import Element, attribute, number, tag

_MAX_STYLE_DEPTH = 20
_MAX_LEVELS = 10
_NUMERALS = {
    "": "none",
    "a": "lowerAlphabetic",
    "A": "upperAlphabetic",
    "i": "lowerRoman",
    "I": "upperRoman",
}


class Styles:
    def __init__(self, roots: list[Element]) -> None:
        """A style of a later root replaces one of the same name."""
        self._styles: dict[tuple[str, str], Element] = {}
        self._settings: dict[tuple[str, str], dict[str, str]] = {}
        self._fonts: dict[str, str] = {}
        self.lists: dict[str, dict[int, Level]] = {}
        self.outline: dict[int, Level] = {}
        for element in (each for root in roots for each in root.iterfind("*/*")):
            name = attribute(element, "name")
            match tag(element):
                case "style":
                    self._styles[attribute(element, "family"), name] = element
                case "font-face":
                    self._fonts[name] = attribute(element, "font-family").strip("'\"")
                case "list-style":
                    self.lists[name] = _levels(element)
                case "outline-style":
                    self.outline = self.lists[name] = _levels(element)

    def settings(self, family: str, name: str) -> dict[str, str]:
        """The attributes of a style and of its text or table properties, inherited ones too."""
        if (family, name) not in self._settings:
            chain = [self._styles[family, each] for each in self.ancestry(family, name)]
            self._settings[family, name] = {
                str(key).rpartition("}")[2]: str(value)
                for style in reversed(chain)
                for part in (
                    style,
                    *style.iterchildren("{*}text-properties", "{*}table-properties"),
                )
                for key, value in part.items()
            }
        return self._settings[family, name]

    def ancestry(self, family: str, name: str) -> list[str]:
        names: list[str] = []
        while (family, name) in self._styles and len(names) < _MAX_STYLE_DEPTH:
            names.append(name)
            name = attribute(self._styles[family, name], "parent-style-name")
        return names

    def apply(self, element: Element, family: str, style: Style) -> Style:
        """The style of the element's text, given that of the text around it."""
        settings = self.settings(family, attribute(element, "style-name"))
        if shift := settings.get("text-position", "").partition(" ")[0]:
            if shift == "super" or re.match(r"[1-9]\d", shift):  # at least a tenth of the line
                style = style._replace(position="superscript")
            elif shift == "sub" or re.match(r"-[1-9]\d", shift):
                style = style._replace(position="subscript")
            else:
                style = style._replace(position="baseline")
        if line := settings.get("text-line-through-style", settings.get("text-line-through-type")):
            style = style._replace(struck=line != "none")
        if font := settings.get("font-name", settings.get("font-family")):
            style = style._replace(font=self._fonts.get(font) or font.strip("'\""))
        if display := settings.get("display"):
            style = style._replace(hidden=display == "none")
        return style


def _levels(list_style: Element) -> dict[int, Level]:
    levels: dict[int, Level] = {}
    for element in list(list_style)[:_MAX_LEVELS]:
        level = number(attribute(element, "level"), 1)
        if tag(element) not in ("list-level-style-number", "outline-level-style"):
            levels[level - 1] = Level("bullet")
            continue
        numerals = _NUMERALS.get(attribute(element, "num-format"), "decimal")
        if attribute(element, "num-letter-sync") == "true":
            numerals = numerals.replace("Alphabetic", "Letter")
        first = level - min(number(attribute(element, "display-levels"), 1), _MAX_LEVELS) + 1
        parents = (n for n in range(max(first, 1), level) if _is_numbered(levels.get(n - 1)))
        numbers = ".".join(f"%{n}" for n in (*parents, level))
        # LibreOffice adds this attribute for labels that the standard ones cannot describe.
        template = re.sub(r"(%\d+)%", r"\1", attribute(element, "num-list-format")) or (
            attribute(element, "num-prefix") + numbers + attribute(element, "num-suffix")
        )
        levels[level - 1] = Level(
            numerals,
            template,
            number(attribute(element, "start-value"), 1),
            all_decimal=attribute(element, "is-legal") == "true",
        )
    return levels


def _is_numbered(level: Level | None) -> bool:
    return level is not None and level.numerals not in ("none", "bullet")
