"""A title for a source that declares none: from its heading, its file's name or its first words."""

import re
import textwrap
from urllib.parse import urlsplit

from retenu.reader.sources.clean_text import field
from retenu.reader.sources.input import Raw
from retenu.reader.sources.sniff import file_name
from retenu.text.markdown import headings, plain

_EXTENSION = re.compile(r"(?<=.)\.[a-zA-Z][a-zA-Z0-9]{1,7}$")
_IDENTIFIER = re.compile(r"(?<![a-z])(?=[a-f-]{0,40}\d)[\da-f-]{8,}|\[[\w-]{11}\]", re.I)
_WORD = re.compile(r"[^\W\d_]{2,}")
# The words in the names that scanners, cameras, browsers and editors give to files.
_DEFAULT_NAME_WORDS = frozenset(
    """scan scanned scanner camscanner numérisation img image photo picture pic dsc dscn pxl wa
    screenshot screen shot capture écran whatsapp document doc docs untitled unnamed sans titre nom
    new nouveau file fichier text texte txt pdf page download téléchargement attachment export
    output out index default tmp temp copy copie of de at am pm captions caption subtitles subtitle
    subs sous titres transcript auto generated english en fr us gb orig recording enregistrement
    audio video voice memo track clipboard paste pasted stdin""".split()  # noqa: SIM905
)
_SOUND_LABEL = re.compile(r"\[[^\[\]]*\]|\([^()]*\)|[♪♫]")
_SPEAKER = re.compile(r"^[-– ]*(?:[A-ZÉ][\w.'-]* ?){1,3}: ")
_SENTENCE_END = re.compile(r"(?<=[^\W\d_]{3}[.!?])\s+|(?<=[。！？])")
_GREETING = re.compile(
    r"(?:hello|hi|hey|good (?:morning|afternoon|evening)|welcome back|thanks?|ok(?:ay)?|bonjour"
    r"|bonsoir|salut|merci)\b.{0,25}",
    re.I,
)
_MIN_DESCRIPTIVE_WORDS = 3
_MIN_LETTERS = 8
_MAX_LENGTH = 80


def fallback_title(text: str, raw: Raw, *, is_transcribed: bool) -> str:
    """Captions and scans are named by machines, so their name counts only if it says much."""
    if found := headings(text[:5_000]):
        return field(found[0].title)
    name = field(_EXTENSION.sub("", file_name(raw)))
    words = set(_WORD.findall(_IDENTIFIER.sub(" ", name).lower())) - _DEFAULT_NAME_WORDS
    if len(words) >= (_MIN_DESCRIPTIVE_WORDS if is_transcribed else 1):
        return name
    host = field(urlsplit(raw.url or "").hostname or "")
    return _opening_words(text) or name or host or _shorten(text.strip()[:500])


def _opening_words(text: str) -> str:
    """The first line or sentence that says something: not a greeting, a sound or a scan's noise."""
    for line in text[:3_000].split("\n"):
        words = _SPEAKER.sub("", _SOUND_LABEL.sub("", plain(line)).strip())
        for sentence in _SENTENCE_END.split(words.strip("|-– ")):
            letters = sum(map(len, _WORD.findall(sentence)))
            is_words = letters >= _MIN_LETTERS and 2 * letters > len(sentence)
            if is_words and not _GREETING.fullmatch(sentence):
                return _shorten(sentence).rstrip(".,;:。")
    return ""


def _shorten(text: str) -> str:
    short = textwrap.shorten(text, _MAX_LENGTH, placeholder="…")
    return field(text[:_MAX_LENGTH] + "…" if short == "…" else short)  # Chinese has no spaces
