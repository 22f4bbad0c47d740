"""Reduce a byline or an author field, from any format, to the names in it."""

import re

from retenu.reader.sources.clean_text import collapse_spaces, field
from retenu.reader.sources.dates import without_date

BY = re.compile(
    r"(?:(?:written|posted|published|story|words|text|article|analysis|opinion|reported|écrit"
    r"|publié|rédigé|verfasst|geschrieben|escrito) )?(?:by|par|von|por)(?![\w-]):? *"
    r"|(?:authors?|auteure?s?|autor(?:in)?|автор|текст|作者|文) ?[:：/] *",
    re.I,
)
# What follows the names in a byline: a separator, a handle, a date's label, a button, a biography.
_AFTER_NAMES = re.compile(
    r" ?[|•｜]| [-–—/·] | ?[(<（](?![^()]{1,20}\) \w)| @\w| \S+@\S| https?:"
    r"|\b(?:published|updated|posted|last (?:updated|modified)|follow|subscribe|publié|modifié"
    r"|mis à jour|suivre|aktualisiert|veröffentlicht|\d+ (?:min|comment|hours?|days?))"
    r"(?:ute)?s?\b| [\d.,]{1,9}k? followers|(?<=[a-z]{4})\. "
    r"|(?-i: (?:is|was|has|writes|covers|works|lives|on|in|at|est|pour|ist|am|für) )",
    re.I,
)
_DANGLING = re.compile(r"(?: (?:on|le|am|el|in|at|and|et|und)){1,3}$|(?<=[a-z]{3})\.$")
_AND = re.compile(r" ?; ?|,? (?:and|et(?! al\b)|und|&) ")
_ROLE = re.compile(
    r"\b(?:(?:senior|staff|chief|contributing|associate|managing|deputy|guest|research|special"
    r"|software|executive|political|assistant) )*"
    r"(?:writer|reporter|editor|correspondent|columnist|contributor|journaliste?|scientist|staff"
    r"|engineer|professor|director|founder|manager|analyst|researcher|senior fellow|vp|ceo|cto"
    r"|rédact(?:eur|rice|ion)|correspondante?|envoyée? spéciale?|redakt(?:eur|eurin|ion))s?\b",
    re.I,
)
# Defaults of programs and themes, and the labels that stand beside a name.
_NOT_A_NAME = re.compile(
    r"(?:the |an? |l[’'])?(?:admin(?:istrat(?:or|eur))?|authors?(?: name)?|auteure?|autor|user"
    r"|utilisateur|owner|unknown(?: author)?|inconnu|anonym(?:ous|e)?|guest|none|null|undefined"
    r"|n/a|default|webmaster|publisher|root|name|by|share|home|profile|avatar|bio|contact)\d*"
    r"|(?:about|view|see|read|more|all|our|share|sign|log|à propos|tous|voir|über) .*"
    r"|(?:microsoft|windows) .*(?:user|word|account)|utilisateur .*|python-\w+|openpyxl"
    r"|\S+\.(?-i:[a-z]{2,6})(?:/\S*)?|.*(?:://|www\.|[{}<>=©%:?!]).*",
    re.I,
)
_PARTICLES = frozenset(
    "de du des la le les van von der den da di do dos del y et al al. bin of for the".split()  # noqa: SIM905
)
_INSTITUTION = re.compile(r"(?:Institut|Minist|Universit|Conseil|Agen|Commiss|Cent|Associat)")
_MAX_BYLINE_LENGTH = 2_000
_MAX_NAME_LENGTH = 80
_MAX_NAME_WORDS = 8  # enough for an institution


def clean_author(byline: str) -> str | None:
    """The names, or None if there is none. A field that holds only names is not rewritten."""
    text = collapse_spaces(byline[:_MAX_BYLINE_LENGTH])
    if label := BY.match(text):
        # "Von Neumann" begins with a particle, and "Von Anne Roy" with a label.
        is_particle = label[0].lower() == "von " and " " not in text[label.end() :].split(",")[0]
        text = text if is_particle else text[label.end() :]
    names_only = _AFTER_NAMES.split(without_date(text), maxsplit=1)[0].strip(" ,;:-–—·/")
    text = _DANGLING.sub("", names_only).removeprefix("@")
    groups = [[part.strip() for part in group.split(",")] for group in _AND.split(text)]
    names = list(dict.fromkeys(name for group in groups for name in _leading_names(group)))
    is_all_names = names == [part for group in groups for part in group]
    return field(text if is_all_names else ", ".join(names)) or None


def looks_like_a_person(name: str) -> bool:
    """Whether it has two to four capitalised words. For names that no markup vouches for."""
    words = [word for word in name.split() if word not in _PARTICLES]
    return 2 <= len(words) <= 4 and all(word[0].isupper() for word in words)


def _leading_names(parts: list[str]) -> list[str]:
    """The parts before the first job title, since an employer usually follows it."""
    names: list[str] = []
    for part in parts:
        if role := _ROLE.search(part):
            before = part[: role.start()].strip()
            if not names and looks_like_a_person(before) and _is_name(before):
                names.append(before)
            break
        if not _is_name(part):
            break
        names.append(part)
    return names


def _is_name(text: str) -> bool:
    words = text.split()
    lower_case = [word for word in words if word.islower() and word not in _PARTICLES]
    # A name may be typed all in lower case. Among capitals, such words make it a phrase.
    is_phrase = len(lower_case) > (2 if text.islower() else 1)
    return (
        len(text) <= _MAX_NAME_LENGTH
        and len(words) <= _MAX_NAME_WORDS
        and (not is_phrase or bool(_INSTITUTION.match(text)))
        and sum(map(str.isalpha, text)) > sum(map(str.isdigit, text))
        and not _NOT_A_NAME.fullmatch(text)
    )
