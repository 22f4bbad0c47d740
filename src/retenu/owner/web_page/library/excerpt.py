"""The sentence that a search result shows and leads to, with the words that matched."""

import re
from itertools import pairwise
from typing import Any

from retenu.owner.recall.hits import telling_phrases
from retenu.owner.recall.passages import SENTENCE_END
from retenu.owner.recall.results import Hit, Match
from retenu.owner.recall.stems import STOP_WORDS, stem
from retenu.owner.recall.tokenise import around, count_in, located_words, written_words
from retenu.text.markdown import plain

# A line is often an item, a row or a heading. But a PDF's lines break within a sentence.
_BREAK = re.compile(rf"{SENTENCE_END}|\n(?=\n|\s*(?:[-*+|#>]|\d+[.)] ))")
_ENOUGH_LENGTH = 140  # a shorter sentence is shown with what follows it
_MAX_LENGTH = 320


def excerpt(hit: Hit, query: str) -> dict[str, Any]:
    """`text` is a list of runs, of which every second one matched."""
    wanted = telling_phrases(query)
    stems = hit.stems if hit.match is Match.CLOSE else frozenset()

    def matches(text: str) -> list[tuple[int, int]]:
        return _matches(text, wanted, stems)

    def weight(text: str) -> tuple[int, int, bool]:
        different = {text[start:end].casefold() for start, end in matches(text)}
        return count_in(text, wanted), len(different), text[-1] in ".!?…。"

    sentences = _sentences(hit)
    # An exact match may be in the title, the reason or the summary alone, as the snippet shows.
    is_in_source = hit.match is Match.CLOSE or any(count_in(each, wanted) for *_, each in sentences)
    text, place = hit.snippet, None
    if sentences and is_in_source:
        best = max(sentences, key=lambda sentence: weight(sentence[2]))
        start, end, text = best
        place = {"from": hit.offset + start, "to": hit.offset + end, "locator": hit.locator}
        for *_, following in sentences[sentences.index(best) + 1 :]:
            if len(text) >= _ENOUGH_LENGTH:
                break
            text += f" {following}"
        if len(text) > _MAX_LENGTH:
            text = around(text, wanted)
    return {"text": _runs(text, matches(text)), "place": place}


def marked_title(title: str, hit: Hit, query: str) -> list[str]:
    stems = hit.stems if hit.match is Match.CLOSE else frozenset()
    return _runs(title, _matches(title, telling_phrases(query), stems))


def _sentences(hit: Hit) -> list[tuple[int, int, str]]:
    """Each one's start and end in the passage, and its plain text."""
    ends = [found.end() for found in _BREAK.finditer(hit.passage)]
    sentences = []
    for start, end in pairwise([0, *ends, len(hit.passage)]):
        written = hit.passage[start:end]
        if (text := plain(written.strip())) and text != hit.outcome.title:
            sentences.append((end - len(written.lstrip()), start + len(written.rstrip()), text))
    return sentences


def _matches(text: str, wanted: list[str], stems: frozenset[str]) -> list[tuple[int, int]]:
    """Where the wanted phrases are, and the words with one of these stems."""
    located = located_words(text)
    spellings = [word for word, _, _ in located]
    spans = [
        (located[first][1], located[first + len(phrase) - 1][2])
        for phrase in map(str.split, wanted)
        for first, word in enumerate(spellings)
        if word == phrase[0] and spellings[first : first + len(phrase)] == phrase
    ]
    for _, start, end in located if stems else ():
        kept = set(written_words(text[start:end])) - STOP_WORDS
        if any(stem(word, lang) in stems for word in kept for lang in ("en", "fr")):
            spans.append((start, end))
    return sorted(spans)


def _runs(text: str, spans: list[tuple[int, int]]) -> list[str]:
    edges: list[int] = []
    for start, end in spans:
        if edges and not text[edges[-1] : start].strip():  # neighbours share one mark
            edges[-1] = max(edges[-1], end)
        else:
            edges += [start, end]
    return [text[start:end] for start, end in pairwise([0, *edges, len(text)])]
