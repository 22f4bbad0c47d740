"""Find the sentences that are the text itself, and not its headings, captions or back matter."""

from collections.abc import Collection
from itertools import groupby

from retenu.reader.summarisers.excerpts import phrases
from retenu.reader.summarisers.sentences import Sentence

MIN_SENTENCES = 3


def without_captions(sentences: list[Sentence], captions: Collection[str]) -> list[Sentence]:
    """Drop each paragraph that is a caption, unless the text is little else, as in a gallery."""
    known = {"".join(caption.split()) for caption in captions}
    kept: list[Sentence] = []
    for _, group in groupby(sentences, lambda sentence: sentence.paragraph):
        paragraph = list(group)
        text = " ".join(sentence.text for sentence in paragraph)
        is_caption = "".join(text.split()) in known or phrases.CAPTION_LABEL.match(text.lower())
        if not is_caption:
            kept += paragraph
    return kept if 2 * len(kept) > len(sentences) else sentences


def body_of(sentences: list[Sentence], title: str) -> list[Sentence]:
    """Drop headings, back matter and repeated sentences, unless that leaves too few."""
    sections = {sentence.section for sentence in sentences}
    skipped = {
        s for s in sections if any(phrases.BACK_MATTER.match(phrases.fold(h)) for h in s[-2:])
    }
    references = {s.paragraph for s in sentences if phrases.REFERENCE_ENTRY.search(s.text)}
    body: dict[str, Sentence] = {}
    for sentence in sentences:
        says_something = not sentence.is_heading or phrases.THESIS.match(
            phrases.fold(sentence.text)
        )
        is_back_matter = sentence.section in skipped or sentence.paragraph in references
        if says_something and not is_back_matter and sentence.text != title:
            body.setdefault(sentence.text, sentence)
    return list(body.values()) if len(body) >= MIN_SENTENCES else sentences
