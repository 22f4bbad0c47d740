"""Removes what changes on a page by itself: counters, relative times and rotating teasers."""

import re

from retenu.filer.duplicates.detect_byline import has_only_label_words, is_byline
from retenu.text.markdown import LINK
from retenu.text.word_diff import visible_lines

_COUNT = r"(?<![\w.,])(?:\d{1,9}(?:[ .,]\d{1,3}){0,3} ?[km]?\+?|no|one|aucune?|une?)"
_COUNTED = (
    r"(?:(?:page ?)?views?|reads?|comments?|repl(?:y|ies)|likes?|claps|vues?|commentaires?"
    r"|j['’]aime|(?:share|partage|visit|visitor|visite|visiteur|hit|reader|lecteur|lecture"
    r"|response|réponse|r[eé]action)s?)"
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
_ADVERTISEMENT = re.compile(r"(?:advertisement|publicité|sponsored)\W*", re.I)
_TEASER = re.compile(
    r"(?:read (?:also|more|next)|related|(?:à )?lire aussi|à lire également) ?:", re.I
)
_TABLE_ROW = re.compile(r"\s*\|")
_LIST_ITEM = re.compile(r"\s*(?:[-+*]|\d+[.)])\s")
_SENTENCE_BREAK = re.compile(r"(?<=[.!?]) (?=\D|\d+\S* \w)")
_FIELD_SEPARATOR = re.compile(r" [·•|/–—-] |, ")
_NAMED_VALUE = re.compile(r"\w ?:(?!\d)")  # "Delivery: today", but not "10:30"
_FULL_NAME = re.compile(r"\W*(?:[A-ZÀ-Ý][\w'’.-]+ ){1,2}[A-ZÀ-Ý][\w'’.-]+\W*")
_LONGEST_LABEL = 120  # characters
_LONGEST_TEASER = 240
_FEWEST_WORDS_IN_A_PARAGRAPH = 20


def lines_without_counters(markdown: str) -> list[str]:
    """The lines that a reader sees. A figure in the article itself is never removed."""
    source_lines = [line for line in markdown.splitlines() if line.strip()]
    body = _body_range(source_lines)
    kept: list[str] = []
    for number, source in enumerate(source_lines):
        line = " ".join(visible_lines(source))
        if _ADVERTISEMENT.fullmatch(line) or _is_teaser(line, source):
            continue
        in_body = number in body[1:]  # a byline may follow the first paragraph, a standfirst
        follows_its_label = bool(kept) and kept[-1].endswith(":")
        is_data = _TABLE_ROW.match(source) or (number in body and _LIST_ITEM.match(source))
        if not (is_data or follows_its_label):
            sentences = _SENTENCE_BREAK.split(line)
            line = " ".join(_without_counters(each, in_body) for each in sentences).strip()
        if line:
            kept.append(line)
    return kept


def _body_range(lines: list[str]) -> range:
    """The lines between the first paragraph and the last, or all but a title in a text of none."""
    paragraphs = [
        number
        for number, line in enumerate(lines)
        if line.count(" ") >= _FEWEST_WORDS_IN_A_PARAGRAPH
    ]
    return range(paragraphs[0] + 1, paragraphs[-1]) if paragraphs else range(1, len(lines))


def _is_teaser(line: str, source: str) -> bool:
    """A teaser is a link or a headline. "Related: the fee rises to 10 euros." is a statement."""
    if len(line) > _LONGEST_TEASER or not _TEASER.match(line):
        return False
    return bool(LINK.search(source)) or not re.search(r"\d|\.$", line)


def _without_counters(sentence: str, in_body: bool) -> str:
    """Removes counters from a byline or a label, and leaves any other sentence whole."""
    if len(sentence) > _LONGEST_LABEL:
        return sentence
    rest = _COUNTER.sub("", sentence)
    if rest == sentence or is_byline(rest):
        return rest
    if _NAMED_VALUE.search(rest):
        return sentence
    if has_only_label_words(rest):
        return rest
    fields = _FIELD_SEPARATOR.split(sentence)
    other_fields = [field for field in fields if not _is_only_a_counter(field)]
    counters = len(fields) - len(other_fields)
    # "Ann Lee · Science · 3 hours ago" is a byline. Mid-article, it takes two counters to tell.
    if counters > 1 or (counters == 1 and not in_body and any(map(str.istitle, other_fields))):
        return " ".join(other_fields)
    return rest if not in_body and _FULL_NAME.fullmatch(rest) else sentence


def _is_only_a_counter(field: str) -> bool:
    rest = _COUNTER.sub("", field)
    return rest != field and has_only_label_words(rest)
