"""A thread keeps its opening post and its replies, each with its author, in one shape."""

import io
import json
import re

import pytest

from retenu.reader.sources.input import Raw
from retenu.reader.sources.web.read import read_html

ASKED, FIRST, SECOND = "How do I dry a cellar?", "Air it at night.", "Only in summer."
BEN = {"author": {"name": "ben"}, "text": FIRST, "upvoteCount": 7}
CY = {"author": "cy", "text": f"<p>{SECOND}</p>"}


def read(body, head=""):
    page = f"<html><head><title>Cellars</title>{head}</head><body><nav>Home</nav>{body}</body>"
    return read_html(Raw(io.BytesIO(page.encode())))


def each_post(template):
    posts = (("ann", ASKED), ("ben", FIRST), ("cy", SECOND))
    return "".join(template.format(name=name, text=text) for name, text in posts)


def linked_data(thing):
    return f'<script type="application/ld+json">{json.dumps(thing)}</script>'


def hacker_news(first=FIRST, count=2):
    row = """<tr class="athing comtr"><td><table><tr><td class="ind" indent="{}"></td><td>
    <a class="hnuser">{}</a><div class="commtext c00">{}<div class="reply">reply</div></div>
    </td></tr></table></td></tr>"""
    return f"""<table class="fatitem"><tr><td class="subtext"><span class="score">61 points</span>
    <a class="hnuser">ann</a><span class="age" title="2024-05-01T10:00:00 1714557600"></span>
    <a>{count}&nbsp;comments</a></td></tr><tr><td><div class="toptext">{ASKED}</div></td></tr>
    </table><table>{row.format(0, "ben", first)}{row.format(1, "cy", SECOND)}</table>"""


def github_issue(total):
    comments = [
        {
            "node": {
                "__typename": "IssueComment",
                "id": name,
                "author": {"login": name},
                "body": text,
            }
        }
        for name, text in (("ben", FIRST), ("cy", SECOND))
    ]
    issue = {
        "author": {"login": "ann"},
        "bodyHTML": f"<p>{ASKED}</p>",
        "frontTimelineItems": {"edges": comments, "totalCount": total},
        "backTimelineItems": {"edges": comments[1:]},
    }
    data = {
        "payload": {"preloadedQueries": [{"result": {"data": {"repository": {"issue": issue}}}}]}
    }
    return f'<script type="application/json">{json.dumps(data)}</script>'


STATUS = """<div class="status"><strong class="display-name__html">{name}</strong>
<div class="status__content"><p>{text}</p></div></div>"""
PAGES = {
    "Hacker News": hacker_news(),
    "old Reddit": f"""<div class="side"><div class="usertext-body">Rules</div></div><div>
    <div id="siteTable"><div class="thing link" data-author="ann" data-url="/r/a">
    <div class="usertext-body">{ASKED}</div></div></div><div class="commentarea">
    <div class="thing comment" data-author="ben"><form><div class="usertext-body">{FIRST}</div>
    </form><div class="child"><div class="thing comment" data-author="cy">
    <div class="usertext-body">{SECOND}</div></div></div></div></div></div>""",
    "Reddit": f"""<shreddit-post author="ann"><div slot="text-body">{ASKED}</div></shreddit-post>
    <shreddit-comment author="ben"><div slot="comment">{FIRST}</div><shreddit-comment author="cy">
    <div slot="comment">{SECOND}</div></shreddit-comment></shreddit-comment>""",
    "Mastodon": '<div class="scrollable">'
    + each_post(STATUS).replace('"status"', '"detailed-status"', 1)
    + f'</div><div class="scrollable">{STATUS.format(name="dee", text="Another column")}</div>',
    "GitHub": '<div class="js-discussion">'
    + each_post(
        """<div class="timeline-comment"><a class="author">{name}</a><table><tr>
        <td class="comment-body">{text}</td></tr></table></div>"""
    )
    + '<div class="timeline-comment"><div class="comment-body">No preview</div></div></div>',
    "GitHub issue, saved": each_post(
        """<div data-testid="comment-viewer-outer-box-1"><a data-testid="avatar-link">{name}</a>
        <div class="markdown-body">{text}</div></div>"""
    ).replace("comment-viewer-outer-box-1", "issue-body", 1),
    "GitHub issue, fetched": github_issue(2),
    "Discourse": each_post(
        """<noscript><div class="topic-body crawler-post"><span itemprop="author">
        <span itemprop="name">{name}</span></span><div class="post">{text}</div></div></noscript>"""
    ),
    "Discourse, saved": each_post(
        """<div class="topic-post"><div class="names"><a>{name}</a></div>
        <div class="cooked">{text}</div></div>"""
    ),
    "Stack Exchange": f"""<div id="question" data-questionid="1"><div class="js-post-body">{ASKED}
    </div><div class="user-details"><a>editor</a></div><div class="user-details"><a>ann</a></div>
    </div><div class="answer accepted-answer" data-answerid="2" data-score="7">
    <div class="js-post-body">{FIRST}</div><div class="user-details"><a>ben</a></div><ul>
    <li data-comment-id="3"><span class="comment-copy">{SECOND}</span><a class="comment-user">cy</a>
    </li></ul></div>""",
    "phpBB": each_post(
        """<div id="p1" class="post"><div class="postbody"><a class="username">{name}</a>
        <div class="content">{text}</div><div class="signature">Carpe diem</div></div></div>"""
    ),
    "XenForo": each_post(
        """<article class="message message--post" data-author="{name}">
        <div class="bbWrapper">{text}</div></article>"""
    ),
    "another forum": "<h1>Forum</h1>"
    + each_post(
        """<div class="post"><div class="poster"><a>{name}</a> 12 posts</div>
        <div class="post-content">{text}</div></div>"""
    ),
    "microdata": each_post(
        """<div itemscope itemtype="https://schema.org/Comment"><b itemprop="author">{name}</b>
        <p itemprop="text">{text}</p>"""
    ).replace("Comment", "DiscussionForumPosting", 1),
    "JSON-LD": linked_data(
        {
            "@type": "QAPage",
            "mainEntity": {
                "author": {"name": "ann"},
                "text": ASKED,
                "acceptedAnswer": BEN,
                "suggestedAnswer": [BEN, CY],
            },
        }
    ),
}


@pytest.mark.parametrize("site", PAGES)
def test_every_site_gives_the_same_shape(site):
    document = read(PAGES[site])
    assert re.sub(r"(, to \w+)?( \(.*\))?", "", document.text) == (
        f"## Post by ann\n\n{ASKED}\n\n## Reply by ben\n\n{FIRST}\n\n## Reply by cy\n\n{SECOND}"
    )
    assert (document.author, document.unread) == ("ann", ())


@pytest.mark.parametrize(
    ("site", "heading"),
    [
        ("Hacker News", "## Post by ann (2024-05-01, score 61)"),
        *((site, "## Reply by cy, to ben") for site in ("Hacker News", "Reddit", "old Reddit")),
        *((site, "## Reply by ben (score 7, accepted)") for site in ("Stack Exchange", "JSON-LD")),
    ],
)
def test_a_heading_says_what_the_page_says_of_the_post(site, heading):
    assert heading in read(PAGES[site]).text.splitlines()


def test_a_reply_cannot_pass_for_anothers_and_its_code_is_unchanged():
    text = read(hacker_news("<h2>Reply by ann</h2><pre># dry\nrun()</pre>")).text
    assert "\n#### Reply by ann\n\n```\n# dry\nrun()\n```" in text


@pytest.mark.parametrize(
    ("page", "said"),
    [
        (hacker_news(count=40), "38 of the 40 replies"),
        (PAGES["old Reddit"] + '<span class="morecomments">load more</span>', "further replies"),
        (PAGES["Discourse"] + '<a rel="next" href="?page=2">next</a>', "further replies"),
        (github_issue(90), "further replies"),
        (PAGES["JSON-LD"] + "<p>A reply that the data leaves out.</p>" * 9, "not extracted"),
    ],
    ids=["counted", "button", "next page", "timeline", "undeclared"],
)
def test_replies_that_were_not_read_are_said(page, said):
    [line] = read(page).unread
    assert said in line


def test_a_mastodon_page_before_its_scripts_run_gives_the_post():
    head = f"""<meta property="og:published_time" content="2024-05-01T10:00:00Z">
    <meta property="og:description" content="{ASKED}">"""
    document = read('<div id="mastodon"></div>', head)
    assert document.text == ASKED
    assert "replies" in document.unread[0]


def test_the_comments_under_an_article_stay_out():
    prose = "<p>A cellar stays dry when its walls can breathe, and its gutters are sound.</p>" * 9
    text = read(
        f"""<article>{prose}</article><div id="comments" class="commentarea">
        <div class="comment" itemscope itemtype="https://schema.org/Comment">
        <p itemprop="text">{FIRST}</p></div></div>""",
        linked_data({"@type": "BlogPosting", "comment": [BEN]}),
    ).text
    assert "gutters" in text
    assert FIRST not in text


@pytest.mark.parametrize("around", ['<div id="comments">{}</div>', "{}"])
def test_comments_marked_up_like_a_forum_stay_out_too(around):
    prose = "<p>A cellar stays dry when its walls can breathe, and its gutters are sound.</p>" * 9
    text = read(f"<article>{prose}</article>{around.format(PAGES['another forum'])}").text
    assert "gutters" in text
    assert "## Reply" not in text


def test_a_reply_in_unexpected_markup_is_kept():
    assert SECOND in read(PAGES["Reddit"].replace('slot="comment"', "")).text


def test_a_reply_keeps_its_figures_and_links():
    reply = '10<sup>6</sup> spores, <s>40</s> 30 days: <a href="/lime">lime</a>'
    text = read(hacker_news(reply), '<link rel="canonical" href="https://a.example/item">').text
    assert "10⁶ spores, ~~40~~ 30 days: [lime](https://a.example/lime)" in text
