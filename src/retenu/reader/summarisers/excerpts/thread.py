"""Find a thread's question and its best answers, each under its author's name."""

import re
from itertools import dropwhile, takewhile
from typing import NamedTuple

from retenu.reader.summarisers.excerpts import phrases
from retenu.reader.summarisers.excerpts.entries import passage, split_entries
from retenu.reader.summarisers.sentences import Sentence
from retenu.spool.card import Document, Part, Point
from retenu.text.markdown import headings

# The headings that `sources.web.threads` writes.
_POST = re.compile(
    r"(?:Post|Reply) by (?P<author>.+?)(?:, to (?P<to>.+?))?"
    r"(?: \((?P<details>(?:\d{4}-|score |accepted)[^()]*)\))?"
)
_SCORE = re.compile(r"score (-?\d+(?:\.\d+)?)([kKM]?)")
_MULTIPLES = {"": 1, "k": 1e3, "K": 1e3, "M": 1e6}
_MAX_ANSWERS = 5
_PASSAGE_LENGTH = 600  # characters of Markdown, beyond which a post is cut
_MIN_ANSWER_WORDS = 6  # a shorter reply is "+1" or "Same here", unless votes say otherwise
_MAX_THANKS_LENGTH = 120


class Post(NamedTuple):
    author: str
    start: int
    end: int
    score: float
    is_accepted: bool
    is_nested: bool


def find_posts(text: str) -> list[Post]:
    """The opening post, then the replies. Empty unless several people take part."""
    if "## Reply by " not in text:
        return []
    titles = [(h, m) for h in headings(text) if h.level == 2 and (m := _POST.fullmatch(h.title))]
    ends = [*(heading.offset for heading, _ in titles[1:]), len(text)]
    posts = []
    for (heading, title), end in zip(titles, ends, strict=False):
        details = title["details"] or ""
        votes = _SCORE.search(re.sub(r",(?=\d)", "", details))
        score = float(votes[1]) * _MULTIPLES[votes[2]] if votes else 0
        start = text.find("\n", heading.offset, end) + 1 or end
        posts.append(
            Post(title["author"], start, end, score, "accepted" in details, bool(title["to"]))
        )
    return posts if len({post.author for post in posts}) > 1 else []


def thread_parts(document: Document, posts: list[Post], sentences: list[Sentence]) -> list[Part]:
    opening, *replies = posts
    parts = []
    if question := _question(document, opening, sentences):
        parts.append(Part(kind="question", items=tuple(question)))
    answers: list[Point] = []
    for reply in sorted(replies, key=lambda reply: _rank(reply, opening), reverse=True):
        answer = _opening_passage(document.text, reply, sentences)
        if answer and _says_something(answer, reply):
            answers.append(answer)
        if len(answers) == _MAX_ANSWERS:
            break
    return [*parts, Part(kind="answers", items=tuple(answers))] if answers else parts


def _rank(reply: Post, opening: Post) -> tuple[bool, bool, float, bool]:
    """Ties keep the order of the page, which many sites sort by votes."""
    return reply.is_accepted, not reply.is_nested, reply.score, reply.author != opening.author


def _says_something(answer: Point, reply: Post) -> bool:
    if reply.is_accepted:
        return True
    is_thanks = len(answer.text) < _MAX_THANKS_LENGTH and phrases.THANKS.search(
        phrases.fold(answer.text)
    )
    is_long_enough = len(answer.text.split()) >= _MIN_ANSWER_WORDS or reply.score > 1
    return reply.score >= 0 and is_long_enough and not is_thanks


def _question(document: Document, post: Post, sentences: list[Sentence]) -> list[Point]:
    """The post's opening, and the question itself if it comes later."""
    if not (first := _opening_passage(document.text, post, sentences)):
        return []
    rest = (s for s in sentences if first.offset + len(first.quote) <= s.offset < post.end)
    asked = next((s for s in rest if s.text.endswith("?") and not s.in_block_quote), None)
    later = asked and passage(document.text, asked.offset, asked.end, post.author)
    return [first, later] if later else [first]


def _opening_passage(text: str, post: Post, sentences: list[Sentence]) -> Point | None:
    """The post's first words of its own, which are not those that it quotes from another."""
    entries = split_entries(text, post.start, post.end)
    own = dropwhile(lambda entry: entry.kind in ("quotation", "heading"), entries)
    run = list(takewhile(lambda entry: entry.kind not in ("quotation", "heading"), own))
    if not run:
        return None
    start, limit = run[0].start, run[0].start + _PASSAGE_LENGTH
    ends = [entry.end for entry in run if entry.end <= limit]
    if not ends:
        ends = [s.end for s in sentences if start < s.end <= limit] or [run[0].end]
    elif text[ends[-1] - 1] == ":" and len(ends) < len(run):  # keep what the colon announces
        ends.append(run[len(ends)].end)
    return passage(text, start, ends[-1], post.author)
