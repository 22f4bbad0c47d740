"""Tags: how typed ones are split, how they are spelt in a vault, and when two are the same."""

import functools
import re
import unicodedata
from collections.abc import Iterable

PRIVATE = "private"  # a deposit with this tag does not exist for an assistant
_MAX_LENGTH = 60
_NEXT_HASHTAG = re.compile(r"(?<=\s)#(?=[^\s\d])")  # not the one in "C#" or in "issue #42"
_ANY_HASHTAG = re.compile(r"(?<=\s)#(?=\S)|#(?=[^\W\d_])")
# Signs that Obsidian forbids in a tag, but that tell C++, C# and .NET from C and net.
_SPELT_OUT = [
    (re.compile(r"\+"), " plus "),
    (re.compile(r"(?<=[^\W\d_])[#♯](?![^\W\d_])"), " sharp "),
    (re.compile(r"^\.(?=[^\W\d_])"), "dot "),
]
# Signs at either end of a typed tag tell `A*` from `A`, and `@home` from `home`.
_SIGN_NAMES = {"*": "star", "@": "at", "$": "dollar", "%": "percent", "&": "and", "~": "tilde"}
_END_SIGNS = re.compile(r"^[^\w\s]+|[^\w\s]+$")
_PLAIN_LETTERS = str.maketrans({"œ": "oe", "æ": "ae", "ø": "o", "ł": "l", "đ": "d", "ı": "i"})

# Without its last letter, each of these is another word.
_NOT_PLURALS = """
    news windows gas bias series ios means goods arms lens canvas rails pandas teams glasses
    ethics optics civics customs odds aids ours chaos aws ups sas imaps ldaps macos nodejs
    cours fonds mars paris mais maïs mois fois fils temps corps pois vers sens avis puis
    tous sous dans sans près cas pas bas vis lys anis frais mets legs vacances
"""
# Without its accent or its last letter, each of these is another word. They have plurals in -s.
_DISTINCT_WORDS = """
    pêche péché tâche côte côté coté mûr mûre sûr où dû là à pâte pâté marché marche élève
    élevé jeûne rosé résumé exposé salé âge âgé forêt pré thé gène gêne mât châsse crû dé
    dés rôt prêt maïs lamé traité comté carré cité curé fossé passé passe masse mâle modèle
    modelé réserve réservé diplômé durée año marie julie partie
"""
_DISTINCT = frozenset(_DISTINCT_WORDS.split())
_NEVER_REDUCED = _DISTINCT | frozenset(_NOT_PLURALS.split())
_SINGULAR_IN_S = re.compile(
    r"""[^\Waeiouy]+ps | [^\Waeiouy]{2}s  # abbreviations: https, ftps, dns
      | \w{4,}ics                         # fields of study: physics, economics
    """,
    re.X,
)
_PLURALS = [
    (re.compile(r"(?<=\w\w)(ie|y)s?$"), "y"),  # policies, movies
    (re.compile(r"(?<=\w)(eau|eu|ou)x$"), r"\1"),  # réseaux, jeux
    (re.compile(r"(?<=\w\w)aux$"), "al"),  # journaux
    (re.compile(r"(ss|x|ch|sh)es?$"), r"\1"),  # classes, boxes, recherches
    (re.compile(r"(?<=\w\w[^s])s$"), ""),
]


def split_tags(typed: Iterable[str]) -> tuple[str, ...]:
    """Commas, lines and hashtags separate tags. A space alone does not: "to read" is one."""
    tags = []
    for text in typed:
        for part in map(str.strip, re.split("[,\n]", text)):
            separator = _ANY_HASHTAG if part.startswith("#") else _NEXT_HASHTAG
            tags += [tag.strip().lstrip("#") or tag.strip() for tag in separator.split(part)]
    return tuple(dict.fromkeys(filter(None, tags)))


def typed_tags(typed: Iterable[str]) -> list[str]:
    """What the owner typed, as the tags that a note gets."""
    return list(dict.fromkeys(filter(None, map(owners_tag, split_tags(typed)))))


def legal(tag: str) -> str:
    """Letters, digits, `_`, `-` and `/`, and not digits alone; empty if nothing is left."""
    text = unicodedata.normalize("NFC", tag.strip()[: 10 * _MAX_LENGTH])
    for sign, word in _SPELT_OUT:
        text = sign.sub(word, text)
    kept = (
        letter if letter in "_-/" or unicodedata.category(letter)[0] in "LMN" else " "
        for letter in text
    )
    name = re.sub("/+", "/", "-".join("".join(kept).split()))[:_MAX_LENGTH].strip("/")
    if name.isdigit():
        return f"_{name}"
    return name if any(map(str.isalnum, name)) else ""


def owners_tag(tag: str) -> str:
    """The legal form of a tag that the owner typed, with its meaningful signs spelt out."""
    tag = tag.strip()[: 10 * _MAX_LENGTH]
    if legal(tag):
        return legal(_END_SIGNS.sub(lambda signs: "".join(map(_spell_out, signs[0])), tag))
    signs = (sign for sign in tag[:_MAX_LENGTH] if sign not in " \u200d\ufe0f")
    return legal(" ".join(map(_unicode_name, signs)))


def _spell_out(sign: str) -> str:
    """Other punctuation, such as quotes around a tag, is left for `legal` to drop."""
    if sign in _SIGN_NAMES:
        return f" {_SIGN_NAMES[sign]} "
    is_symbol = unicodedata.category(sign) in ("Sc", "So") and sign != "♯"
    return f" {_unicode_name(sign)} " if is_symbol else sign


def _unicode_name(sign: str) -> str:
    return unicodedata.name(sign, f"u{ord(sign):04x}").lower()


@functools.lru_cache(maxsize=256)  # each tag of a note is compared with all the others
def tag_key(tag: str) -> str:
    """The same for two tags that differ only by case, by a plural or by a missing accent."""
    return "-".join(map(_word_key, _words(tag)))


def same_tag(one: str, other: str) -> bool:
    """Stricter than equal keys: `relevé` and `relève` share a key, but their accents conflict."""
    return tag_key(one) == tag_key(other) and all(map(_same_word, _words(one), _words(other)))


def _same_word(one: str, other: str) -> bool:
    plain_one, plain_other = _without_accents(one), _without_accents(other)
    if plain_one != one and plain_other != other:  # neither was typed without its accents
        shared = min(len(one), len(other))
        accents_differ = (
            plain_one[:shared] == plain_other[:shared] and one[:shared] != other[:shared]
        )
        if accents_differ:
            return False
    return plain_one == plain_other or one.endswith(("s", "x")) or other.endswith(("s", "x"))


def _words(tag: str) -> list[str]:
    text = unicodedata.normalize("NFKC", tag.casefold()).translate(_PLAIN_LETTERS)
    return re.split("[-_]+", text)


def _word_key(word: str) -> str:
    if word in _NEVER_REDUCED:
        return word
    if word.removesuffix("s") in _DISTINCT:
        return word.removesuffix("s")
    plain = _without_accents(word)
    if not _SINGULAR_IN_S.fullmatch(plain):
        for pattern, singular in _PLURALS:
            if pattern.search(plain):
                return pattern.sub(singular, plain)
    return plain


def _without_accents(word: str) -> str:
    """Only Latin letters are typed without their marks: й is not и."""
    bare = re.sub("(?<=[a-z])[\u0300-\u036f]+", "", unicodedata.normalize("NFD", word))
    return unicodedata.normalize("NFC", bare)


def is_private(tag: str) -> bool:
    """A nested tag, such as `private/health`, counts too."""
    return tag_key(tag.partition("/")[0]) == PRIVATE
