"""Whether two titles are the same, apart from the name of a site."""

import re

from retenu.text.word_diff import words

# Words that announce a change of state. They are never a site's name or a credit.
NOTICE = re.compile(
    r"\b(?:cancell?ed|postponed|rescheduled|withdrawn|retracted|recalled|sold out|correction"
    r"|corrected|erratum|warning|annulée?s?|reportée?s?|retirée?s?|rectificatif)\b",
    re.I,
)
_SEPARATOR = re.compile(r" [-–—|·•»/]+ | ?:: ?| ?\| ?")
_PUBLICATION = re.compile(
    r"\b(?:daily|weekly|monthly|times|post|herald|gazette|tribune|journal|chronicle|courier"
    r"|observer|guardian|telegraph|dispatch|bulletin|digest|review|reporter|mirror|globe|echo"
    r"|magazine|mag|\w*news\w*|\w*wire|\w*blog|press|media|radio|tv|online|network|\w*site"
    r"|syndicat\w+|partner|aggregator|amp|wikip[eé]dia|medium|substack|reuters|afp|bbc|cnn|msn"
    r"|yahoo|quotidien|hebdo|revue|courrier|dépêche|écho|monde|presse|infos?|actu\w*)\b"
    r"|\w\.(?:com|org|net|info|io|fr|be|ch|ca|uk|eu)\b",
    re.I,
)
_MOST_WORDS_IN_A_NAME = 6
_SHORTEST_NAME_IN_A_HOST = 4  # letters; a shorter one could be there by chance


def same_title(one: str, other: str, hosts: str = "", on_two_sites: bool = False) -> bool:
    """`hosts` holds the pages' host names. Between two sites, a name need not be recognised."""
    if words(one) == words(other):
        return True
    our_parts, their_parts = _parts(one), _parts(other)
    only_ours = [text for key, text in our_parts.items() if key not in their_parts]
    only_theirs = [text for key, text in their_parts.items() if key not in our_parts]
    shared = [text for key, text in our_parts.items() if key in their_parts]
    # Two titles that share only the site's name have different headlines.
    if all(_is_host_name(part, hosts) for part in shared):
        return False
    if any(NOTICE.search(part) for part in only_ours + only_theirs):
        return False
    if not _share_a_headline(list(our_parts), list(their_parts)):
        return False
    unknown_ours, unknown_theirs = (
        [part for part in parts if not _is_site_name(part, hosts)]
        for parts in (only_ours, only_theirs)
    )
    if unknown_ours and unknown_theirs:
        return on_two_sites and not _name_two_of_a_kind(unknown_ours, unknown_theirs)
    if unknown := unknown_ours or unknown_theirs:
        # Sites add "| Name" to a bare headline, where an author would write a dash.
        is_added_after_bar = not (only_ours and only_theirs) and "|" in one + other
        return on_two_sites or (is_added_after_bar and not _has_figure(unknown))
    return not (_has_figure(only_ours) and _has_figure(only_theirs))


def _parts(title: str) -> dict[tuple[str, ...], str]:
    """The parts between separators, by their words."""
    return {tuple(words(part)): part for part in _SEPARATOR.split(title) if words(part)}


def _share_a_headline(ours: list[tuple[str, ...]], theirs: list[tuple[str, ...]]) -> bool:
    """The headline is the first part, the longest part, or the whole of one title."""
    if len(ours) == 1 or len(theirs) == 1:
        return True
    return ours[0] == theirs[0] or max(ours, key=len) == max(theirs, key=len)


def _is_site_name(part: str, hosts: str) -> bool:
    is_short = len(words(part)) <= _MOST_WORDS_IN_A_NAME
    return is_short and (bool(_PUBLICATION.search(part)) or _is_host_name(part, hosts))


def _is_host_name(part: str, hosts: str) -> bool:
    name = "".join(words(part)).removeprefix("the")
    return len(name) >= _SHORTEST_NAME_IN_A_HOST and name in hosts.replace("-", "")


def _name_two_of_a_kind(ours: list[str], theirs: list[str]) -> bool:
    """As "3 May" and "9 June" do, or "Hotel Lisbon" and "Hotel Oslo"."""
    shared = set(words(" ".join(ours))) & set(words(" ".join(theirs)))
    articles = {"the", "of", "le", "la", "les", "l", "de", "du"}
    return bool(shared - articles) or (_has_figure(ours) and _has_figure(theirs))


def _has_figure(parts: list[str]) -> bool:
    return any(character.isdigit() for part in parts for character in part)
