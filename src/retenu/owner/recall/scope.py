"""Which notes a caller may see. Whatever recall returns or counts is within a scope."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from itertools import accumulate

from retenu.owner.recall.facets import kind_of, site_of
from retenu.records.outcome import Outcome
from retenu.text.tags import PRIVATE, owners_tag, split_tags, tag_key


@dataclass(frozen=True)
class Scope:
    tags: tuple[str, ...] = ()  # as typed; all are required
    since: float = 0
    before: float = math.inf
    hide_private: bool = False
    ids: frozenset[str] | None = None  # if given, no other note is in scope
    kind: str = ""  # a `Kind`, or empty for any
    site: str = ""

    @property
    def required_keys(self) -> frozenset[str]:
        """Keys that must all be among a note's `tag_keys`."""
        return frozenset(_key(owners_tag(tag)) for tag in split_tags(self.tags))

    def allows(self, outcome: Outcome) -> bool:
        keys = tag_keys(outcome.tags_and_keywords)
        return (
            self.since <= deposited_at(outcome) < self.before
            and (self.ids is None or outcome.id in self.ids)
            and self.required_keys <= keys
            and (not self.kind or self.kind == kind_of(outcome))
            and (not self.site or self.site == site_of(outcome))
            and not (self.hide_private and PRIVATE in keys)
        )


EVERYTHING = Scope()


def tag_keys(tags: Iterable[str]) -> frozenset[str]:
    """The keys of these tags and of their parents: `IA/agents` also counts as `IA`."""
    return frozenset(tags_by_key(tags))


def tags_by_key(tags: Iterable[str]) -> dict[str, str]:
    """These tags and their parents, as they are spelt."""
    return {_key(name): name for tag in tags for name in accumulate(tag.split("/"), _nested)}


def deposited_at(outcome: Outcome) -> float:
    return datetime.fromisoformat(outcome.at).timestamp()


def _nested(parent: str, child: str) -> str:
    return f"{parent}/{child}"


def _key(tag: str) -> str:
    return tag_key(tag.replace("/", "-"))
