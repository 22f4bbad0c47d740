"""A thread, and the one shape of Markdown in which every site's is written."""

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import date

from retenu.reader.sources.clean_text import escape, field
from retenu.spool.card import Document

_FENCE = re.compile(r"`{3,}")
_HEADING = re.compile(r"#{1,6}(?= )")
_UNKNOWN_AUTHOR = "unknown"


@dataclass(frozen=True)
class Post:
    author: str
    text: str  # Markdown
    day: date | None = None
    score: str = ""
    is_accepted: bool = False
    reply_to: str = ""  # the author of the reply that this one answers


@dataclass(frozen=True)
class Thread:
    posts: list[Post]  # the opening post, then the replies
    title: str = ""
    declared_replies: int = 0
    has_more: bool = False  # the page offers to load more replies, or has other pages
    missing: tuple[str, ...] = ()

    @property
    def markdown(self) -> str:
        opening, *replies = self.posts
        if not replies:
            return opening.text
        sections = [_section("Post", opening), *(_section("Reply", each) for each in replies)]
        return "\n\n".join(sections)

    @property
    def unread(self) -> tuple[str, ...]:
        absent = self.declared_replies - (len(self.posts) - 1)
        if absent > 0:
            counted = f"{absent:,} of the {self.declared_replies:,} replies that the page counts"
            return (f"{counted} but does not hold", *self.missing)
        if self.has_more:
            return ("further replies, which the page had not loaded", *self.missing)
        return self.missing

    def as_document(self, page: Document) -> Document:
        """`page` has what the page declares of itself, which may be of any of its posts."""
        opening = self.posts[0]
        own = {
            "text": self.markdown,
            "unread": self.unread,
            "title": self.title or page.title,
            "author": opening.author or None,
            "published": opening.day or page.published,
        }
        return page.model_copy(update=own)


def fullest(threads: list[Thread | None]) -> Thread | None:
    """A saved page may hold a thread twice: as it was sent, and as scripts then extended it."""
    with_text = (each for each in threads if each and any(post.text for post in each.posts))
    return max(with_text, key=lambda each: len(each.posts), default=None)


def day_of(timestamp: str) -> date | None:
    with suppress(ValueError):
        return date.fromisoformat(timestamp.strip()[:10])
    return None


def count_in(text: str) -> int:
    number = re.search(r"\d[\d,]{0,9}", text)
    return int(number[0].replace(",", "")) if number else 0


def _section(label: str, post: Post) -> str:
    heading = f"## {label} by {_name(post.author) or _UNKNOWN_AUTHOR}"
    if post.reply_to:
        heading += f", to {_name(post.reply_to)}"
    details = [post.day.isoformat()] if post.day else []
    if score := re.search(r"-?\d+(?:[.,]\d+)*[kKM]?", post.score.replace("−", "-")):
        details.append(f"score {score[0]}")
    if post.is_accepted:
        details.append("accepted")
    if details:
        heading += f" ({', '.join(details)})"
    return f"{heading}\n\n{_with_lower_headings(post.text)}".rstrip()


def _name(author: str) -> str:
    return escape(field(author))


def _with_lower_headings(text: str) -> str:
    """Only the heading of a post is of level 2, so a post cannot pass for another's."""
    lines, open_fence = [], ""
    for line in text.split("\n"):
        fence = _FENCE.match(line)
        if fence and not open_fence:
            open_fence = fence[0]
        elif fence and line.startswith(open_fence):
            open_fence = ""
        elif not open_fence and (marks := _HEADING.match(line)):
            line = "#" * min(marks.end() + 2, 6) + line[marks.end() :]
        lines.append(line)
    return "\n".join(lines)
