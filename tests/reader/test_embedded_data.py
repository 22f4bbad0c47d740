"""Text that a page carries only as data is read, and a teaser is not taken for the article."""

import io
import json

import pytest

from retenu.reader.sources.input import Raw
from retenu.reader.sources.web.read import read_html
from retenu.system.errors import Failure

TITLE = "The last net loft"
FIRST = "The last net loft on the east quay shut its doors on Friday after ninety years of work."
SECOND = "Nobody mends a net any more, its owner said, when a new one arrives by post in 2 days."
BODY = f"{FIRST}\n\n{SECOND}"
HTML = f"<p>{FIRST}</p><p>{SECOND}</p>"
WALL = "<p>Subscribe to continue reading.</p>"


def read(data, shown='<div id="app"></div>', title=TITLE):
    page = f"<html><head><title>{title} | Quay</title></head><body>{shown}{data}</body></html>"
    return read_html(Raw(io.BytesIO(page.encode())))


def linked(kind, **fields):
    thing = {"@graph": [{"@type": [kind], **fields}]}
    return f'<script type="application/ld+json">{json.dumps(thing)}</script>'


def article(body=BODY, **fields):
    return linked("NewsArticle", headline=TITLE, articleBody=body, **fields)


def state(body):
    other = {"title": "An otter", "body": "An otter was seen in the dock. " * 30}
    return json.dumps({"props": {"post": {"title": TITLE, "body": body}, "latest": [other, other]}})


def next_data(body):
    return f'<script id="__NEXT_DATA__" type="application/json">{state(body)}</script>'


def rich_text(kind, children, leaf):
    return [
        {kind: "paragraph", children: [{kind: "text", leaf: part} for part in (text[:6], text[6:])]}
        for text in (FIRST, SECOND)
    ]


CARRIERS = {
    "plain": article(),
    "HTML": article(HTML),
    "escaped HTML": article(HTML.replace("<", "&lt;").replace(">", "&gt;")),
    "Next.js": next_data(HTML),
    "paragraphs": next_data([FIRST, SECOND]),
    "blocks": next_data([{"type": "text", "text": FIRST}, {"type": "text", "text": SECOND}]),
    "WordPress": next_data({"rendered": HTML}),
    "ProseMirror": next_data({"content": rich_text("type", "content", "text")}),
    "Contentful": next_data({"json": {"content": rich_text("nodeType", "content", "value")}}),
    "assignment": f"<script>var a = 1; window.__STATE__ = {state(HTML)}; go()</script>",
    "JSON.parse": f"<script>window.data=JSON.parse({json.dumps(state(BODY))})</script>",
}


@pytest.mark.parametrize("carrier", CARRIERS)
def test_an_article_in_the_data_is_read_without_other_stories(carrier):
    document = read(CARRIERS[carrier])
    assert (document.text, document.unread) == (BODY, ())


def test_what_the_page_shows_is_not_repeated():
    assert read(article(), f"<article>{HTML}</article>").text == BODY
    assert read(article(), f"<article><p>{FIRST}</p></article>").text == BODY


def test_an_exponent_in_rich_text_stays_one():
    spans = [{"text": f"{FIRST} 10"}, {"text": "6", "marks": ["sup"]}]
    assert "10⁶" in read(next_data([{"_type": "block", "children": spans}])).text


@pytest.mark.parametrize(
    "page",
    [
        (article(BODY + ".."),),
        (article(wordCount=900),),
        (article(isAccessibleForFree="False"),),
        (article(FIRST), f"<article><p>{FIRST}</p>{WALL}</article>"),
        (article(), f"<article><p>{FIRST}</p>{WALL}</article>"),
    ],
)
def test_a_teaser_in_the_data_is_said_to_be_one(page):
    assert read(*page).unread


@pytest.mark.parametrize(
    ("page", "code"),
    [
        ((article(), WALL), "blocked"),
        ((next_data(BODY * 40), "<h1>Page not found</h1>", "404"), "blocked"),
        ((f"<script>s = {json.dumps({'cookies': {'text': BODY * 2}})}</script>",), "empty"),
        (
            ('<script type="application/ld+json">{"articleBody": ' + "[" * 9999 + "</script>",),
            "empty",
        ),
        ((linked("Recipe", recipeIngredient=[None, {}], recipeInstructions=[[], None]),), "empty"),
    ],
)
def test_a_page_without_its_article_is_still_refused(page, code):
    with pytest.raises(Failure) as refusal:
        read(*page)
    assert refusal.value.code == code


@pytest.mark.parametrize(
    ("data", "text"),
    [
        (
            linked(
                "Recipe",
                recipeIngredient=["350 g pollack", "1&frac12; leeks"],
                recipeInstructions=[{"text": "Poach it."}, "Flake it."],
            ),
            "## Ingredients\n\n- 350 g pollack\n- 1½ leeks"
            "\n\n## Steps\n\n1. Poach it.\n2. Flake it.",
        ),
        (
            linked(
                "HowTo",
                supply={"name": "corks", "requiredQuantity": 4},
                step={"@type": "HowToSection", "name": "Mend", "itemListElement": ["Knot it."]},
            ),
            "## Supplies\n\n- 4 corks\n\n## Mend\n\n1. Knot it.",
        ),
        (
            linked("FAQPage", mainEntity=[{"name": "Why?", "acceptedAnswer": {"text": "Rot."}}]),
            "## Why?\n\nRot.",
        ),
        (
            linked(
                "ClaimReview", claimReviewed="Nets last", reviewRating={"alternateName": "False"}
            ),
            "Claim: Nets last\n\nRating: False",
        ),
    ],
    ids=["Recipe", "HowTo", "FAQPage", "ClaimReview"],
)
def test_what_schema_org_describes_is_added_unless_it_is_shown(data, text):
    assert read(data).text == text
    assert read(data, f"<article>{HTML}</article>").text == f"{BODY}\n\n{text}"
    shown = f"<article>{HTML}<p>{' '.join(text.replace('#', '').split())}</p></article>"
    assert read(data, shown).text == read("", shown).text
