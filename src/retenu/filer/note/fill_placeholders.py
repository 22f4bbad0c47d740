"""Replaces the placeholders in a template's output, escaping each value for where it stands."""

import re
import secrets
from collections.abc import Iterator, Mapping
from datetime import date, datetime

import jinja2
import yaml

from retenu.filer.note.front_matter import escape_property, escape_property_link
from retenu.filer.note.value_types import Address, Markdown, Scalar, Value, Yaml
from retenu.text.escape import autolink, escape_markdown

_MARK = f"v{secrets.token_hex(8)}n"  # a plain word to YAML, and one that no template holds
_PLACEHOLDER = re.compile(rf"{_MARK}(\d+)e")
# Values that touch are escaped as one text: apart, each could hold half of a sign.
_PLACEHOLDERS = re.compile(rf"(?:{_MARK}\d+e)+")
_PROPERTIES = re.compile(r"\s*---[ \t]*\n(.*?)^---[ \t]*$\n?", re.S | re.M)
_QUOTE_OR_INDENT = re.compile(r"[> \t]*")
_YAML_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)


class BadProperty(Exception):
    def __init__(self, reason: str, line: str) -> None:
        super().__init__(reason)
        self.line_start = line.partition(_MARK)[0]  # as it stands in the template


class Draft:
    """A template's output, with the values that its placeholders stand for."""

    def __init__(self, given: Mapping[str, object], max_length: int) -> None:
        self._given, self._room = given, max_length
        self._pieces: list[str] = []
        self._values: list[object] = []

    def placeholder(self, value: object) -> str:
        if isinstance(value, jinja2.Undefined):
            value = str(value)  # raises for an unknown name; an `if` with no `else` gives ""
        elif isinstance(value, Iterator | tuple):  # from a filter such as `map`
            value = list(value)
        elif isinstance(value, str) and not any(value is each for each in self._given.values()):
            value = str(value)  # what a template makes from Markdown or an address is only text
        self._room -= len(_as_text(value))
        self._values.append(value)
        return f"{_MARK}{len(self._values) - 1}e"

    def write(self, piece: str) -> None:
        self._pieces.append(piece)
        self._room -= len(piece)
        if self._room < 0:
            raise OverflowError("it makes a note that is far too long")

    def body(self) -> str:
        lines = self._split()[1].split("\n")
        filled = (_PLACEHOLDERS.sub(self._markdown, line) for line in lines)
        return "\n".join(filled).strip("\n") + "\n"

    def properties(self) -> dict[str, Value]:
        text = self._split()[0]
        lines = text.split("\n")
        try:
            root = yaml.compose(text, _YAML_LOADER)
        except yaml.MarkedYAMLError as error:
            mark = error.context_mark or error.problem_mark
            reason = f"the properties are not valid YAML: {error.problem}"
            raise BadProperty(reason, lines[mark.line] if mark else "") from None
        if root and not isinstance(root, yaml.MappingNode):
            raise BadProperty("write each property as `name: value`", lines[root.start_mark.line])
        found = {}
        for name, node in root.value if root else ():
            line = lines[name.start_mark.line]
            items = node.value if isinstance(node, yaml.SequenceNode) else [node]
            if not all(isinstance(each, yaml.ScalarNode) for each in (name, *items)):
                raise BadProperty("a property is one value or a list, and is not nested", line)
            if _MARK in name.value:  # some names make Obsidian publish a note or load a picture
                raise BadProperty("a property's name cannot come from a value", line)
            found[name.value] = self._property(node)
        return found

    def _split(self) -> tuple[str, str]:
        """The properties and the body."""
        text = "".join(self._pieces)
        if found := _PROPERTIES.match(text):
            return found[1], text[found.end() :]
        if text.lstrip().startswith("---"):
            raise BadProperty("the properties need a closing line of `---`", "---")
        return "", text

    def _values_of(self, placeholders: str) -> list[object]:
        return [self._values[int(number)] for number in _PLACEHOLDER.findall(placeholders)]

    def _markdown(self, found: re.Match[str]) -> str:
        before, after = found.string[: found.start()], found.string[found.end() :]
        match self._values_of(found[0]):
            case [Markdown() as markdown]:
                shown = str(markdown)
            case [Address() as address]:
                shown = autolink(address)
            case values:
                shown = _escape_paragraphs("".join(map(_as_text, values)))
        if shown.endswith("!") and after.startswith("["):  # the link would become a picture
            shown += " "
        # A value of several lines stays inside the callout or the list item where it begins.
        return shown.replace("\n", f"\n{before}") if _QUOTE_OR_INDENT.fullmatch(before) else shown

    def _property(self, node: yaml.Node) -> Value:
        if isinstance(node, yaml.SequenceNode):
            return _flat(list(map(self._property, node.value)))
        if _PLACEHOLDER.fullmatch(node.value):
            return _as_property(*self._values_of(node.value))
        if _MARK not in node.value:
            is_plain = isinstance(node, yaml.ScalarNode) and not node.style
            return Yaml(node.value) if is_plain and "\n" not in node.value else str(node.value)

        def escaped(found: re.Match[str]) -> str:
            return escape_property("".join(map(_as_text, self._values_of(found[0]))))

        return _PLACEHOLDERS.sub(escaped, node.value)


def _escape_paragraphs(text: str) -> str:
    """A space at either end is kept, as in `{{ " and " if author }}`."""
    escaped = "\n\n".join(filter(None, map(escape_markdown, text.split("\n"))))
    return " " * text.startswith(" ") + escaped + " " * (bool(escaped) and text.endswith(" "))


def _as_text(value: object) -> str:
    if isinstance(value, list):
        return ", ".join(map(_as_text, value))
    if isinstance(value, datetime):
        return f"{value:%Y-%m-%d %H:%M}"
    return "" if value is None else str(value)


def _as_property(value: object) -> Value:
    if isinstance(value, list):
        return _flat(list(map(_as_property, value)))
    if value is None or isinstance(value, date | int | float):
        return value
    escape = escape_property_link if isinstance(value, Address) else escape_property
    return escape(str(value)) or None


def _flat(values: list[Value]) -> list[Scalar]:
    """So that `tags: [reading, {{ tags }}]` is one list."""
    lists = (each if isinstance(each, list) else [each] for each in values if each is not None)
    return [item for each in lists for item in each]
