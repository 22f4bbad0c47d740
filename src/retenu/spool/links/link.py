"""A link, with what its owner wrote beside it."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Link:
    typed: str  # `as_url` may refuse it: it is then reported, and not just left out
    why: str = ""
    tags: tuple[str, ...] = ()
