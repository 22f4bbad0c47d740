"""Decide whether a sentence can be quoted alone, and trim the words that only tie it to another."""

import re
from dataclasses import replace

from retenu.reader.summarisers.excerpts import phrases
from retenu.reader.summarisers.sentences import Sentence

# Without one of these the sentence says the same. "For example" and "therefore" are not among them.
_CONNECTIVES = re.compile(
    r"(?:(?:and|but|yet(?! another)|mais|et|u[hm]|euh|okay|yeah"
    r"|so(?=,| (?:we|i|you|the|a|if|when|what|in|my|our|u[hm])\b)"
    r"|(?:however|moreover|furthermore|meanwhile|finally|indeed|nevertheless|additionally|also"
    r"|of course|actually|in addition|in fact|still|now|well|or|enfin|de plus|en fait)(?=,)"
    r"|cependant|toutefois|pourtant|néanmoins|par ailleurs|d['’]ailleurs|en outre|en effet"
    r"|en revanche),? )+(?=\w)",
    re.I,
)


def without_speaker(sentence: Sentence, speaker: str) -> Sentence:
    label = re.match(rf"\**{re.escape(speaker)}\** ?:\** +(?=\S)", sentence.quote)
    text = sentence.text.partition(":")[2].strip()
    return _from(sentence, label.end(), text) if label and text else sentence


def without_connective(sentence: Sentence) -> Sentence:
    opener = _CONNECTIVES.match(sentence.quote)
    if not opener or not sentence.text.startswith(opener[0]):
        return sentence
    text = sentence.text[opener.end() :]
    if sentence.text[0].isupper() and text.partition(" ")[0].islower():
        text = text[:1].upper() + text[1:]
    return _from(sentence, opener.end(), text)


def _from(sentence: Sentence, start: int, text: str) -> Sentence:
    quote = sentence.quote[start:]
    return replace(sentence, offset=sentence.offset + start, quote=quote, text=text)


def leans_on_another(folded: str) -> bool:
    """Whether it needs the sentence before it, or announces what comes after."""
    if (
        folded.endswith((":", ",", ";"))
        or folded.startswith("(")
        or phrases.CONCESSION.match(folded)
    ):
        return True
    if not (opener := phrases.DEPENDENT_OPENER.match(folded)):
        return bool(phrases.DELAYED_PRONOUN.match(folded))
    # "In this paper" and "This report" refer to the text itself.
    purpose = phrases.PURPOSE.search(folded)
    return not (purpose and purpose.start() < opener.end()) and not phrases.IMPERSONAL.match(folded)


def is_speech_tag(folded: str, previous: Sentence) -> bool:
    follows_speech = previous.text.endswith(("?”", "!”", '?"', '!"'))
    return follows_speech and bool(phrases.SPEECH_TAG.match(folded))
