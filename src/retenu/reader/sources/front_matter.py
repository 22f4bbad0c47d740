"""The YAML front matter of a Markdown file, as web clippers and site generators write it."""

import re
from dataclasses import dataclass

import yaml

from retenu.reader.sources.charset import decode

TITLE = ("title", "titre")
AUTHOR = ("author", "authors", "auteur", "byline", "creator")
# Clippers write the day of saving under `created` or `clipped`.
PUBLISHED = ("published", "date_published", "publishdate", "pubdate", "published_at", "date")
LANGUAGE = ("lang", "language", "langue")
SOURCE = ("source", "url", "source_url", "original_url", "canonical_url", "link")
TAGS = ("tags", "tag", "keywords")
_READ = frozenset((*TITLE, *AUTHOR, *PUBLISHED, *LANGUAGE, *SOURCE, *TAGS))
# These are about the file or its display, and say nothing of the subject.
_BOOKKEEPING = frozenset(
    """created clipped saved date_saved modified updated lastmod id uid layout draft slug permalink
    weight toc cssclass cssclasses publish""".split()  # noqa: SIM905
)
_BLOCK = re.compile(r"---[ \t]*\n(.{1,20000}?)\n(?:---|\.\.\.)[ \t]*(?:\n|\Z)", re.S)
_WIKI_LINK = re.compile(r"(?<![^\s,])\[\[(?:[^\[\]|]*\|)?([^\[\]|]*)\]\]")
_MAX_ITEMS = 50
_MAX_VALUE_LENGTH = 2_000


@dataclass(frozen=True)
class FrontMatter:
    fields: dict[str, object]

    def values(self, names: tuple[str, ...]) -> list[str]:
        """The values of all these fields, in the order of `names`."""
        return [value for name in names for value in _strings(self.fields.get(name))]

    def first(self, names: tuple[str, ...]) -> str:
        """The first of these fields that is filled, with commas between a list's items."""
        return next(filter(None, (", ".join(self.values((name,))) for name in names)), "")

    def other_names(self) -> list[str]:
        """The fields that hold something, and that retenu has no use for."""
        known = _READ | _BOOKKEEPING
        return [name for name, value in self.fields.items() if value and name not in known]


def split_front_matter(text: str) -> tuple[FrontMatter, str]:
    """Lines between two rules stay in the text, unless one of them is a known field."""
    match = _BLOCK.match(text)
    try:
        # This loader builds only strings, lists and maps: `lang: no` stays Norwegian.
        loaded = yaml.load(match[1], yaml.BaseLoader) if match else None
    except (yaml.YAMLError, RecursionError, ValueError, OverflowError):
        loaded = None
    if match and isinstance(loaded, dict):
        fields = {key.lower(): value for key, value in loaded.items()}
        if fields.keys() & (_READ | _BOOKKEEPING):
            return FrontMatter(fields), text[match.end() :].lstrip("\n")
    return FrontMatter({}), text


def _strings(value: object) -> list[str]:
    found = []
    for item in value[:_MAX_ITEMS] if isinstance(value, list) else [value]:
        # An unquoted [[link]] is a list in a list. The depth is bounded, as aliases can nest.
        for _ in range(2):
            item = item[0] if isinstance(item, list) and item else item
        item = item.get("name") if isinstance(item, dict) else item
        if isinstance(item, str):
            # YAML's escapes can spell the control characters that decoding took out.
            line = decode(item[:_MAX_VALUE_LENGTH].encode(errors="ignore"))
            found.append(" ".join(_WIKI_LINK.sub(r"\1", line).split()))
    return list(filter(None, found))
