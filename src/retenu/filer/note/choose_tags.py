"""Chooses a note's tags. Earlier spellings are reused, so that variants do not pile up."""

from collections.abc import Callable, Iterable

from retenu.text.tags import legal, owners_tag, same_tag, split_tags, tag_key

__all__ = ["choose", "tag_key"]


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
