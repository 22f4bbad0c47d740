"""Reads a forum of no known kind, by its schema.org description or by its class names."""

from dataclasses import replace

from lxml.html import HtmlElement

from retenu.reader.sources.completeness import missing_text
from retenu.reader.sources.web.embedded.scripts import Scripts
from retenu.reader.sources.web.threads.from_data import read_linked_data
from retenu.reader.sources.web.threads.from_markup import read_layout
from retenu.reader.sources.web.threads.layout import Layout, with_class, with_type
from retenu.reader.sources.web.threads.layouts import MICRODATA_AUTHOR, OTHER_PAGES
from retenu.reader.sources.web.threads.thread import Thread, fullest

_MICRODATA = Layout(
    marker=b"itemtype",
    opening=f"//*{with_type('DiscussionForumPosting')}"
    f" | //*{with_type('QAPage')}//*{with_type('Question')}",
    replies=f"//*{with_type('DiscussionForumPosting', 'Comment', 'Answer')}",
    body=(
        ".//*[@itemprop='text' or @itemprop='articleBody']/@content",
        ".//*[@itemprop='text' or @itemprop='articleBody']",
    ),
    author=MICRODATA_AUTHOR,
    time=(".//time/@datetime", ".//*[starts-with(@itemprop, 'date')]/@content"),
    score=(".//*[@itemprop='upvoteCount']/@content", ".//*[@itemprop='upvoteCount']"),
    accepted=("@itemprop[contains(., 'acceptedAnswer')]",),
    reply_count=("//*[@itemprop='answerCount']/@content", "//*[@itemprop='answerCount']"),
    more=(OTHER_PAGES,),
)

_POST = with_class("post", "message", "forum-post", "postbit", "postcontainer", "post_wrapper")
_AUTHOR = with_class("username", "author", "poster", "post-author")
_BODY = with_class(
    *("post-body", "post_body", "postbody", "post-content", "postcontent", "post-text"),
    *("message-body", "message-content", "content", "body", "inner"),
)
_POSTS = (
    "//*[@class][contains(@class, 'post') or contains(@class, 'message')]"  # a quick first test
    f"{_POST}[.//*{_AUTHOR}][.//*{_BODY}]"
)
_USUAL_NAMES = Layout(
    marker=b"orum",  # "Forum" or "forum"
    opening=f"({_POSTS})[last() > 1]",
    replies=_POSTS,
    body=(f".//*{_BODY}",),
    author=(f".//*{_AUTHOR}//a", f".//*{_AUTHOR}"),
    more=(OTHER_PAGES,),
)
_TEXT = (
    "body//text()[not(ancestor::*[self::nav or self::aside or self::header or self::footer"
    " or self::a or self::script or self::style or self::select or self::template])]"
)
_MAX_SHARE_OUTSIDE_POSTS = 0.5  # profiles, signatures and notices
# A page that has these is an article with its comments, or a blog's list of posts.
_ARTICLE = "head/meta[@property='og:type'][@content='article']"
_NOT_A_FORUM = (
    f"{_POSTS}[.//h1 or .//h2/a"
    " or ancestor::*[contains(@id, 'omment') or contains(@class, 'omments')]]"
)


def read_other_forum(
    data: bytes, root: HtmlElement, scripts: Scripts, url: str | None
) -> Thread | None:
    if b"DiscussionForumPosting" in data or b"QAPage" in data:
        declared = fullest([read_layout(root, _MICRODATA, url), read_linked_data(scripts, url)])
        if declared:
            missing = _missing(declared, root)  # a site may describe only some of its posts
            if not missing or len(declared.posts) > 1:
                return replace(declared, missing=missing)
    if _USUAL_NAMES.marker in data and not root.xpath(_ARTICLE):
        guessed = read_layout(root, _USUAL_NAMES, url)
        if guessed and not root.xpath(_NOT_A_FORUM) and not _missing(guessed, root):
            return guessed
    return None


def _missing(thread: Thread, root: HtmlElement) -> tuple[str, ...]:
    visible = " ".join(root.xpath(_TEXT, smart_strings=False))
    return tuple(missing_text(thread.markdown, visible, _MAX_SHARE_OUTSIDE_POSTS))
