"""Give a speaker's full name where an excerpt has only the surname, as in "Roy said"."""

import re

from retenu.reader.summarisers.stop_words import stop_words
from retenu.text.markdown import plain

_NAME = r"[A-ZÀ-Ý][a-zà-ÿ]+(?:-?[A-ZÀ-Ý][a-zà-ÿ]+)?"
_SAYS = r"(?:said|says|told|added|suggested|argued|noted|wrote|explained|tweeted|warned|cited)"
_SPEAKER = re.compile(rf"(?:^|(?<=[a-z,”\"] ))({_NAME})(?= (?:later |also )?{_SAYS}\b)")
_REACH = 20_000  # characters before the excerpt in which the person may be introduced


def with_full_name(excerpt: str, source: str, offset: int, already_shown: str) -> str:
    """`offset` is the excerpt's place in `source`. In any doubt, the excerpt stays as it is."""
    speaker = _SPEAKER.search(excerpt)
    before = excerpt[: speaker.start()] if speaker else ""
    if (
        not speaker
        or speaker[1] in already_shown + before
        or before.rstrip().rpartition(" ")[2].istitle()
    ):
        return excerpt
    earlier = plain(source[max(0, offset - _REACH) : offset])
    if not (first_name := _first_name(speaker[1], earlier)):
        return excerpt
    return f"{before}{first_name} {excerpt[speaker.start() :]}"


def _first_name(surname: str, earlier: str) -> str | None:
    # "Officials" and "the Pentagon" are not people.
    if re.search(rf"\b(?:{surname.lower()}|[Tt]he (?:{_NAME} )?{surname})\b", earlier):
        return None
    mentions = re.findall(rf"(?:({_NAME}) )?\b{surname}\b", earlier)
    names = {name for name in mentions if name and name.lower() not in stop_words("en")}
    # Two first names are two people, and a person is introduced by the full name.
    return mentions[0] if len(names) == 1 and mentions[0] in names else None
