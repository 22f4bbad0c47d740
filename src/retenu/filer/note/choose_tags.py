"""Chooses a note's tags. Earlier spellings are reused, so that variants do not pile up."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from retenu.text.tags import legal, owners_tag, same_tag, split_tags, tag_key

__all__ = ["Tags", "choose", "divide", "tag_key"]


class Tags(NamedTuple):
    tags: list[str]
    keywords: list[str]


def choose(
    owners: Iterable[str],
    suggested: Iterable[str],
    known: Callable[[str], str | None],
    in_file: Iterable[str] = (),
) -> list[str]:
    """The owner's tags, the file's own, then the suggested ones, spelt as in earlier notes."""
    tags = map(owners_tag, (*split_tags(owners), *in_file))
    chosen = [tag for tag in dict.fromkeys(tags) if tag]
    for tag in (legal(tag.replace("/", " ")) for tag in suggested if not tag.isdigit()):
        if tag and not any(same_tag(tag, other) for other in chosen):
            # Check the match: an older version gave distinct tags (http, https) one key.
            earlier = known(tag)
            chosen.append(earlier if earlier and same_tag(tag, earlier) else tag)
    return chosen


def divide(
    chosen: list[str],
    own: Iterable[str],
    auto_tags: str,
    owners_spelling: Callable[[str], str | None],
) -> Tags:
    """Part the tags from the keywords, as the setting AUTO_TAGS says. `own` are always tags."""
    always, tags, keywords = set(own), [], []
    for tag in chosen:
        if tag in always or auto_tags == "all":
            tags.append(tag)
        elif auto_tags == "mine" and (used := owners_spelling(tag)):
            tags.append(used)
        else:
            keywords.append(tag)
    return Tags(list(dict.fromkeys(tags)), keywords)
