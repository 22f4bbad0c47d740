"""Reads a thread from a page's data: schema.org's JSON-LD, or what GitHub embeds in an issue."""

from typing import Any

from retenu.reader.sources.clean_text import clean, field
from retenu.reader.sources.web.embedded.scripts import Json, Scripts, has_type, objects, string
from retenu.reader.sources.web.fragments import as_html, html_markdown
from retenu.reader.sources.web.threads.thread import Post, Thread, count_in, day_of

_REPLY_KEYS = ("acceptedAnswer", "suggestedAnswer", "comment")


def read_linked_data(scripts: Scripts, url: str | None) -> Thread | None:
    things = scripts.linked_data("DiscussionForumPosting", "QAPage")
    openings = [each for each in things if has_type(each, "DiscussionForumPosting")]
    for page in (each for each in things if has_type(each, "QAPage")):
        openings += objects(page.get("mainEntity"))
    if len(openings) != 1:  # several are a forum's index
        return None
    [opening] = openings
    posts = []
    seen = set()  # the accepted answer may be among the suggested ones too
    waiting = [(opening, "", False)]
    while waiting:
        thing, reply_to, is_accepted = waiting.pop()
        author = field(string(thing.get("author"), "name"))
        text = html_markdown(as_html(string(thing, "text", "articleBody")), url)
        day = day_of(string(thing, "datePublished", "dateCreated"))
        if (identity := (author, text, day, reply_to)) not in seen:
            seen.add(identity)
            posts.append(Post(author, text, day, _score(thing), is_accepted, reply_to))
        to = "" if thing is opening else author
        replies = [(key, each) for key in _REPLY_KEYS for each in objects(thing.get(key))]
        waiting += [(each, to, key == "acceptedAnswer") for key, each in reversed(replies)]
    declared = count_in(string(opening, "answerCount", "commentCount"))
    return Thread(posts, field(string(opening, "headline", "name")), declared)


def _score(thing: Json) -> str:
    counters = objects(thing.get("interactionStatistic"))
    likes = [
        each
        for each in counters
        if "/LikeAction" in f"/{string(each.get('interactionType'), '@type')}"
    ]
    return string(thing, "upvoteCount") or string(likes, "userInteractionCount")


def read_github_issue(scripts: Scripts, url: str | None) -> Thread | None:
    for data in scripts.application_data("preloadedQueries"):
        for query in objects(_at(data, "payload", "preloadedQueries")):
            issue = _at(query, "result", "data", "repository", "issue")
            if isinstance(issue, dict) and ("body" in issue or "bodyHTML" in issue):
                return _github_thread(issue, url)
    return None


def _github_thread(issue: Json, url: str | None) -> Thread:
    """A long timeline comes as its two ends, which may overlap."""
    front, back = issue.get("frontTimelineItems"), issue.get("backTimelineItems")
    edges = objects(_at(front, "edges")) + objects(_at(back, "edges"))
    nodes = [node for edge in edges for node in objects(edge.get("node"))]
    events = {string(node, "id", "databaseId") or at: node for at, node in enumerate(nodes)}
    comments = [each for each in events.values() if each.get("__typename") == "IssueComment"]
    posts = [
        Post(
            field(string(each.get("author"), "login")),
            html_markdown(string(each, "bodyHTML"), url) or clean(string(each, "body")),
            day_of(string(each, "createdAt")),
        )
        for each in (issue, *comments)
    ]
    total = count_in(string(front, "totalCount"))
    has_more = total > len(events) if total else _at(front, "pageInfo", "hasNextPage") is True
    return Thread(posts, field(string(issue, "title")), has_more=has_more)


def _at(value: Any, *keys: str) -> Any:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value
