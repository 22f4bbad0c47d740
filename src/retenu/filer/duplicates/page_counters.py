"""Removes what changes on a page by itself: counters, relative times and rotating teasers."""

import re

_COUNT = r"(?<![\w.,])(?:\d{1,9}(?:[ .,]\d{1,3}){0,3} ?[km]?\+?|no|one|aucune?|une?)"
_COUNTED = (
    r"(?:(?:page ?)?views?|reads?|comments?|repl(?:y|ies)|likes?|claps|vues?|commentaires?"
    r"|j['’]aime)"
)
_AMOUNT = r"(?:\d{1,3}|an?|one|two|three|a few|une?|deux|trois|quelques)"
_UNIT = (
    r"(?:(?:sec(?:onde?)?|min(?:ute)?|hour|hr|heure|day|jour|week|semaine|month|year|an(?:née)?)s?"
    r"|mois|mo|mn|[smhdjwy])"
)
_DURATION = rf"(?:(?:about|over|environ|plus d[e'’]) ?)?(?:{_AMOUNT} ?{_UNIT}\b,? ?){{1,3}}"
_COUNTER_FORMS = (
    rf"{_COUNT} (?:de )?{_COUNTED}\b",
    rf"\b{_COUNTED}(?: count)? ?[:(]? ?{_COUNT}\b\)?",
    rf"\b(?:read|viewed|seen|shared|visited|(?:lu|vu|consulté|partagé)e?) {_COUNT} (?:times?|fois)",
    rf"{_COUNT} (?:people|personnes) (?:are |have |ont )?(?:read|view|lu|lisent|vu)\w*(?: this)?",
    rf"\b{_DURATION}ago\b",
    rf"\bil y a {_DURATION}",
    r"\b(?:just now|yesterday|today|à l['’]instant|hier|aujourd['’]hui)\b",
)
_COUNTER = re.compile("|".join(_COUNTER_FORMS), re.I)
# Shares may be a holding, and visitors a museum's, so these go only where they stand alone.
_MAYBE_COUNTED = (
    r"(?:share|partage|visit|visitor|visite|visiteur|hit|reader|lecteur|lecture|response|réponse"
    r"|r[eé]action)s?"
)
_LONE_COUNTERS = re.compile(
    rf"(?:\W*+(?:{_COUNT} {_MAYBE_COUNTED}|{_MAYBE_COUNTED} ?: ?{_COUNT}))+\W*", re.I
)
_ABOUT_THE_PAGE = re.compile(
    r"\W*(?:last |dernière )?(?:posted|published|updated|edited|modified|publiée?|postée?"
    r"|modifiée?|mise? à jour|(?:this|cet|cette|ce) (?:article|page|post|story|billet))\b",
    re.I,
)
_TEASER = re.compile(
    r"(?:advertisement|publicité|sponsored)\W*$"
    r"|(?:read (?:also|more|next)|related|(?:à )?lire aussi|à lire également) ?:",
    re.I,
)
_SENTENCE_BREAK = re.compile(r"(?<=[.!?]) (?=\D|\d+\S* \w)|(?<= [·•]) ")
_LONGEST_LABEL = 120  # characters


def without_counters(lines: list[str]) -> list[str]:
    kept = (line for line in lines if not (len(line) < 2 * _LONGEST_LABEL and _TEASER.match(line)))
    cleaned = (" ".join(map(_clean, _SENTENCE_BREAK.split(line))).strip() for line in kept)
    return [line for line in cleaned if line]


def _clean(sentence: str) -> str:
    """In a sentence of the text itself, such as "The dam broke 3 years ago.", a figure counts."""
    if len(sentence) > _LONGEST_LABEL:
        return sentence
    rest = _COUNTER.sub("", sentence)
    is_prose = sentence.endswith((".", "!", "?")) and len(re.findall(r"\w+", rest)) > 1
    if is_prose and not _ABOUT_THE_PAGE.match(sentence):
        return sentence
    return "" if _LONE_COUNTERS.fullmatch(rest) else rest
