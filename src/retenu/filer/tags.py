"""Tags that are legal in a vault, from a vocabulary that stays small."""

import re
import unicodedata
from collections.abc import Callable, Iterable

_MOST_LETTERS = 60
_NOT_PLURALS = {
    "news",
    "cours",
    "fonds",
    "mars",
    "paris",
    "windows",
    "gas",
    "bias",
    "series",
    "ios",
}
_PLURALS = [
    (re.compile(r"(?<=\w\w)(ie|y)s?$"), "y"),  # policies, movies
    (re.compile(r"(?<=\w)(eau|eu|ou)x$"), r"\1"),  # réseaux, jeux
    (re.compile(r"(?<=\w\w)aux$"), "al"),  # journaux
    (re.compile(r"(ss|x|ch|sh)es?$"), r"\1"),  # classes, boxes, recherches
    (re.compile(r"(?<=\w\w[^s])s$"), ""),
]


def legal(tag: str) -> str:
    """Letters, digits, `_`, `-` and `/`, and not digits alone; empty if nothing is left."""
    kept = (
        letter if letter in "_-/" or unicodedata.category(letter)[0] in "LMN" else " "
        for letter in unicodedata.normalize("NFC", tag)
    )
    name = re.sub("/+", "/", "-".join("".join(kept).split()))[:_MOST_LETTERS].strip("/")
    return f"_{name}" if name.isdigit() else name if name.strip("-_/") else ""


def tag_key(tag: str) -> str:
    """The same for two tags that differ by case, accents or plural."""
    text = unicodedata.normalize("NFKD", tag.casefold().replace("œ", "oe").replace("æ", "ae"))
    return "-".join(map(_singular, re.split("[-_]+", re.sub("[\u0300-\u036f]", "", text))))


def _singular(word: str) -> str:
    for pattern, singular in _PLURALS if word not in _NOT_PLURALS else ():
        if pattern.search(word):
            return pattern.sub(singular, word)
    return word


def choose(
    owners: Iterable[str], suggested: Iterable[str], known: Callable[[str], str | None]
) -> list[str]:
    chosen = [tag for tag in dict.fromkeys(map(legal, owners)) if tag]
    for tag in (legal(tag.replace("/", " ")) for tag in suggested if not tag.isdigit()):
        if tag and tag_key(tag) not in map(tag_key, chosen):
            chosen.append(known(tag) or tag)
    return chosen
