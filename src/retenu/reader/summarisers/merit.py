"""Rates each sentence: is it about the subject, does the author stress it, can it stand alone."""

import math
import re
from collections import Counter
from dataclasses import dataclass, replace

from retenu.reader.summarisers import cues
from retenu.reader.summarisers.sentences import Sentence
from retenu.reader.summarisers.words import stop_words, terms_of, words_of
from retenu.spool.card import Document
from retenu.spool.markdown import plain

W = dict(longsum=450,first=0,title=.3, heading=.1, opens_section=.12, opens_par=.03, purpose=.55, finding=.3, concl=.2, abstract=.6, lead=.5, half=4., dangling=.3, elsewhere=.3, short=.1, long=.015, frag=.4, question=.4, quote=.2, noise=4., hes=.06, back=.2, red=.45, norm=.8, idf=.4, adds=.1, glued=.4, bare=2., mins=8, self=0)

_LEAD_IN = re.compile(r"\*\*([^*]{2,120}?)(?:[.!?:]\*\*|\*\* ?[:.—–])")
_FINISHED = re.compile(r"[.!?…。！？।؟][\s\"'”’»)\]」\d\[]{0,8}$")
_SYMBOL = re.compile(r"[\d=<>|{}\[\]()/\\_@+*^#©\u0370-\u03ff\u2190-\u22ff]")
_GLUED = re.compile(r"[a-zé\d] (?:The|This|We|In|Our|Nous|Dans|Les|Une|Cette|L['’]) ?[a-zé]")
_SPOKEN = re.compile(r"[\"“«]")


@dataclass(frozen=True, slots=True)
class Candidate:
    """`merit` is about 1 for the best sentence of an ordinary text, and under 0 for a poor one."""

    sentence: Sentence
    terms: frozenset[str]
    merit: float
    summary_bonus: float
    is_lead_in: bool


def rate(document: Document, sentences: list[Sentence]) -> list[Candidate]:
    stop = stop_words(document.lang)
    sentences = _join_lead_ins(document.text, sentences)
    words = [words_of(sentence.text) for sentence in sentences]
    terms = [frozenset(terms_of(some, stop)) for some in words]
    title = frozenset(terms_of(words_of(document.title), stop))
    centrality = _centrality(terms)
    punctuated = 3 * sum(bool(_FINISHED.search(s.text)) for s in sentences) > len(sentences)
    candidates = []
    section: tuple[str, ...] | None = None
    rank = 0
    for index, sentence in enumerate(sentences):
        opens_section = sentence.section != section
        if opens_section:
            section = sentence.section
            path = [cues.fold(heading) for heading in section if heading != document.title]
            heading = frozenset(terms_of(words_of("".join(path[-1:])), stop))
            abstract = any(map(cues.ABSTRACT.match, path))
            concludes = any(map(cues.CONCLUSION.search, path))
            background = any(map(cues.BACKGROUND.search, path))
        folded = cues.fold(sentence.text)
        purpose = bool(cues.PURPOSE.search(folded))
        thesis = bool(cues.THESIS.match(folded))
        lead_in = _is_lead_in(sentence)
        opens_paragraph = not index or sentence.paragraph != sentences[index - 1].paragraph
        flaws = _flaws(sentence, folded, words[index], punctuated and not thesis)
        flaws += W["bare"] * max(0, len(terms[index]) / (len(words[index]) or 1) - .7)
        flaws += W["glued"] * (len(document.title)>25 and document.title in sentence.text)
        flaws += W["self"] * sum(w in ("i","you","je","vous") for w in words[index])
        if not purpose and cues.DANGLING.match(folded):
            flaws += W["dangling"]
        merit = (
            centrality[index]
            + W["title"] * _share(title, terms[index])
            + W["heading"] * _share(heading, terms[index])
            + W["opens_section"] * opens_section
            + W["opens_par"] * opens_paragraph
            + W["finding"] * bool(cues.FINDING.search(folded))
            + W["concl"] * concludes
            - W["back"] * background
            + 0.5 * lead_in
            - flaws
        )
        bonus = (
            W["purpose"] * purpose
            + W["abstract"] * abstract
            + thesis + W["first"]*(rank==0)
            + W["lead"] / (1 + rank / W["half"])
        )
        rank += flaws < 0.6
        candidates.append(Candidate(sentence, terms[index], merit, bonus, lead_in))
    return candidates


def _is_lead_in(sentence: Sentence) -> bool:
    bold = _LEAD_IN.match(sentence.quote)
    return bold is not None and " " in bold[1] and bold.end() < len(sentence.quote)


def _join_lead_ins(text: str, sentences: list[Sentence]) -> list[Sentence]:
    """A bold lead-in names a point and the next sentence makes it, so they go together."""
    joined: list[Sentence] = []
    for sentence in sentences:
        last = joined[-1] if joined else None
        if last and last.paragraph == sentence.paragraph and _LEAD_IN.fullmatch(last.quote):
            quote = text[last.offset : sentence.end]
            if len(quote) < 2_400:
                joined[-1] = replace(last, quote=quote, text=plain(quote))
                continue
        joined.append(sentence)
    return joined


def _centrality(terms: list[frozenset[str]]) -> list[float]:
    """How much of what the text keeps coming back to each sentence holds, from 0 to 1."""
    counts = Counter(term for some in terms for term in some)
    weight = {t: math.log(n) * math.log(1 + len(terms) / n) ** W["idf"] for t, n in counts.items()}
    scores = [
        math.fsum(map(weight.__getitem__, some)) / (len(some) + 3) ** W["norm"] for some in terms
    ]
    best = max(scores, default=0) or 1
    return [score / best for score in scores]


def _share(wanted: frozenset[str], terms: frozenset[str]) -> float:
    return len(wanted & terms) / max(2, len(wanted))


def _flaws(sentence: Sentence, folded: str, words: list[str], punctuated: bool) -> float:
    text = sentence.text
    unbalanced = text.count('"') % 2 or any(
        text.count(a) != text.count(b) for a, b in ("«»", "“”", "()")
    )
    return (
        W["short"] * max(0, W["mins"] - len(words))
        + W["long"] * max(0, len(words) - 38)
        + W["frag"] * (punctuated and not _FINISHED.search(text))
        + W["frag"] * (punctuated and text[0].islower())
        + W["question"] * ("?" in text[-3:])
        + W["quote"] * (bool(_SPOKEN.match(text)) + 2 * unbalanced)
        + W["noise"] * max(0, len(_SYMBOL.findall(text)) / len(text) - 0.04)
        + W["hes"] * sum(word in cues.HESITATIONS for word in words)
        + W["elsewhere"] * bool(cues.POINTS_ELSEWHERE.search(folded))
        + W["adds"] * bool(cues.ADDS_TO.search(folded))
        + W["glued"] * bool(_GLUED.search(text))
        + 0.8 * bool(cues.BOILERPLATE.search(folded))
    )
