"""Find a Word paragraph's settings and automatic number, set directly or through its styles."""

from collections import defaultdict

from retenu.reader.sources.office.numbering import Level, ListCounter
from retenu.reader.sources.office.runs import Style, shifted_by
from retenu.reader.sources.office.zip_package import Element, attribute, number, tag

_MAX_STYLE_DEPTH = 20
_MAX_LEVELS = 9
_OFF = ("0", "false", "off")


def value(element: Element | None, path: str) -> str:
    return "" if element is None else attribute(element.find(f"{{*}}{path}"), "val")


def is_on(switch: Element | None) -> bool:
    return switch is not None and attribute(switch, "val") not in _OFF


class Styles:
    def __init__(self, styles: list[Element]) -> None:
        self._styles = {attribute(style, "styleId"): style for style in styles}
        self._run_settings: dict[str, dict[str, Element]] = {}

    def chain(self, style_id: str) -> list[Element]:
        """The style, then those that it is based on."""
        chain: list[Element] = []
        while style_id in self._styles and style_id and len(chain) < _MAX_STYLE_DEPTH:
            chain.append(self._styles[style_id])
            style_id = value(chain[-1], "basedOn")
        return chain

    def setting(self, paragraph: Element, path: str) -> str:
        owners = [paragraph, *self.chain(value(paragraph, "pPr/{*}pStyle"))]
        return next(filter(None, (value(owner, path) for owner in owners)), "")

    def run_style(self, run: Element, paragraph_style: str) -> Style:
        direct = _run_settings(run)
        settings = {
            **self._inherited(paragraph_style),
            **self._inherited(attribute(direct.get("rStyle"), "val")),
            **direct,
        }
        style = Style(
            struck=is_on(settings.get("strike")) or is_on(settings.get("dstrike")),
            hidden=is_on(settings.get("vanish")),
            font=attribute(settings.get("rFonts"), "ascii"),
        )
        match attribute(settings.get("vertAlign"), "val"):
            case "superscript":
                return style._replace(position="superscript")
            case "subscript":
                return style._replace(position="subscript")
        if shift := attribute(direct.get("position"), "val"):
            half_points = -number(shift[1:]) if shift.startswith("-") else number(shift)
            return style._replace(position=shifted_by(half_points))
        return style

    def _inherited(self, style_id: str) -> dict[str, Element]:
        if style_id not in self._run_settings:
            self._run_settings[style_id] = {
                name: setting
                for style in reversed(self.chain(style_id))
                for name, setting in _run_settings(style).items()
            }
        return self._run_settings[style_id]


def _run_settings(owner: Element) -> dict[str, Element]:
    return {tag(setting): setting for group in owner.iterchildren("{*}rPr") for setting in group}


class Numbering:
    """Lists that share a definition share its count, unless one of them overrides the start."""

    def __init__(self, definitions: list[Element], lists: list[Element], styles: Styles) -> None:
        self._styles = styles
        self._counters: dict[str, ListCounter] = defaultdict(ListCounter)
        self._definition_ids: dict[str, str] = {}
        self._levels: dict[str, dict[int, Level]] = defaultdict(dict)
        self._style_depths: dict[tuple[str, str], int] = {}
        self._pending_starts: dict[tuple[str, int], int] = {}
        by_id = {attribute(each, "abstractNumId"): each for each in definitions}
        by_style = {value(each, "styleLink"): each for each in definitions}
        for numbering in lists:
            definition = by_id.get(value(numbering, "abstractNumId"))
            if list_style := value(definition, "numStyleLink"):
                definition = by_style.get(list_style, definition)
            if definition is not None:
                self._add_list(numbering, definition)

    def next_item(self, paragraph: Element) -> tuple[int, str] | None:
        """Count the paragraph, and give its depth and label, if it is in a list."""
        list_id = self._styles.setting(paragraph, "pPr/{*}numPr/{*}numId")
        if list_id in ("", "0"):
            return None
        depth = self._depth(paragraph, list_id)
        counter = self._counters[self._definition_ids.get(list_id, "")]
        if (list_id, depth) in self._pending_starts:
            counter.restart(depth, self._pending_starts.pop((list_id, depth)))
        return depth, counter.next_label(self._levels[list_id], depth)

    def _depth(self, paragraph: Element, list_id: str) -> int:
        path = "pPr/{*}numPr/{*}ilvl"
        if not value(paragraph, path):
            for style in self._styles.chain(value(paragraph, "pPr/{*}pStyle")):
                if (key := (list_id, attribute(style, "styleId"))) in self._style_depths:
                    return self._style_depths[key]
                if value(style, path):
                    break
        return min(number(self._styles.setting(paragraph, path)), _MAX_LEVELS - 1)

    def _add_list(self, numbering: Element, definition: Element) -> None:
        list_id = attribute(numbering, "numId")
        self._definition_ids[list_id] = attribute(definition, "abstractNumId")
        levels = self._levels[list_id]
        for level in (*definition.findall("{*}lvl")[:_MAX_LEVELS], *numbering.iter("{*}lvl")):
            depth = min(number(attribute(level, "ilvl")), _MAX_LEVELS - 1)
            restart, text = value(level, "lvlRestart"), level.find("{*}lvlText")
            levels[depth] = Level(
                value(level, "numFmt") or "decimal",
                f"%{depth + 1}." if text is None else attribute(text, "val"),
                number(value(level, "start"), 1),
                number(restart) if restart else None,
                is_on(level.find("{*}isLgl")),
            )
            self._style_depths[list_id, value(level, "pStyle")] = depth
        for override in numbering.iterfind("{*}lvlOverride"):
            depth, start = number(attribute(override, "ilvl")), value(override, "startOverride")
            if start and depth in levels:
                levels[depth] = levels[depth]._replace(start=number(start))
                self._pending_starts[list_id, depth] = number(start)
