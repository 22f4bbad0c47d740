"""What belongs to an article stays, other stories stay out, and what was not read is said."""

import json

import pytest

from support.office import document

PROSE = [
    f"On day {day} the keeper opened the hive, weighed the honey that the bees had stored, "
    "and wrote the figure in the book that he keeps by the door."
    for day in range(1, 25)
]
FACT = "Smoke calms the colony for about ten minutes."


def paragraphs(texts):
    return "".join(f"<p>{text}</p>" for text in texts)


def page(inner="", end="", start="", after="", head="", length=4):
    text = f"{start}{paragraphs(PROSE[:2])}{inner}{paragraphs(PROSE[2:length])}{end}"
    return document(
        f'<!DOCTYPE html><html><head><title>Bees</title>{head}</head><body><nav><a href="/">Up</a>'
        f"</nav><main><article><h1>Bees</h1>{text}</article>{after}</main>"
        '<footer><a href="/legal">Legal</a></footer></body></html>'
    )


def linked_data(**fields):
    return f'<script type="application/ld+json">{json.dumps(fields)}</script>'


PARTS = {
    "warning": f'<aside class="box warning"><p>{FACT}</p></aside>',
    "note role": f'<aside role="note">{FACT}</aside>',
    "bare aside": f"<aside><p>{FACT}</p></aside>",
    "fact box": f'<div class="sidebar factbox"><h3>In short</h3><ul><li>{FACT}</li></ul></div>',
    "caption": f'<figure><img src="a.png"><figcaption>{FACT}</figcaption></figure>',
    "caption by class": f'<div class="wp-caption"><p class="wp-caption-text">{FACT}</p></div>',
    "details": f"<details><summary>Why smoke?</summary>{FACT}</details>",
    "definition": f'<dl class="faq"><dt>Why smoke?</dt><dd hidden>{FACT}</dd></dl>',
    "accordion": '<div class="accordion"><button aria-expanded="false" aria-controls="a">Why smoke?'
    f'</button><div id="a" hidden><p>{FACT}</p></div></div>',
    "show more": f"<div hidden><p>{FACT}</p></div><button>Show more</button>",
    "toggle": f'<div class="tabs"><p>Calm.</p><div hidden>{FACT}</div></div>',
    "linked warning": f'<aside class="warning"><a href="/smoke">{FACT}</a></aside>',
    "notes": f"<footer><h2>Notes</h2><ol><li>{FACT}</li></ol></footer>",
    "further reading": f'<h2>Books</h2><ul><li><a href="https://a.example/">{FACT}</a></li></ul>',
    "tab": f'<div role="tabpanel" style="display: none"><p>{FACT}</p></div>',
    "footnotes": f'<footer class="footnotes"><ol><li>{FACT}</li></ol></footer>',
    "ingredients": f"<aside><h2>Ingredients</h2><ul><li><label>{FACT}</label></li></ul></aside>",
    "rating": "<div><h3>Claim</h3><p>Bees sleep.</p></div>"
    f'<div class="rating-wrapper"><h3>Rating</h3><p>{FACT}</p></div>',
    "links": f'<p>Two sources:</p><ul><li><a href="https://a.example/">{FACT}</a></li>'
    '<li><a href="https://b.example/">The hive</a></li></ul>',
}


@pytest.mark.parametrize("place", ["start", "inner", "end"])
@pytest.mark.parametrize("part", PARTS)
def test_part_of_the_article_stays(part, place):
    found = page(**{place: PARTS[part]})
    assert found.text.count(FACT) == 1
    assert ("Why smoke?" in found.text) == ("Why smoke?" in PARTS[part])
    assert not found.unread


def test_note_that_a_mark_points_to_stays_wherever_it_is():
    inner = '<p>He used smoke.<a href="#n1">[1]</a></p>'
    assert FACT in page(inner, after=f'<footer><p id="n1">{FACT}</p></footer>').text


@pytest.mark.parametrize(
    "inner",
    [
        "<aside><h3>Related</h3><p>Wasps do not dance.</p></aside>",
        '<aside><h3><a href="/wasps">Wasps</a></h3><p>They do not dance, it seems.</p></aside>',
        "<aside><p>Sign up for our newsletter on Wasps.</p></aside>",
        '<p>Read more:</p><ul><li><a href="/wasps">Wasps do not dance</a></li></ul>',
        "<figure><figcaption>Photo: Wasps and Hornets Picture Agency</figcaption></figure>",
        '<div style="display:none">Wasps are hidden here.</div>',
    ],
)
def test_what_is_foreign_stays_out(inner):
    assert "Wasps" not in page(inner).text


def test_link_to_another_site_is_a_source_and_one_to_the_same_site_is_not():
    head = '<link rel="canonical" href="https://www.bees.example/smoke">'
    link = '<p><a href="https://{}.example/a">A study of smoke</a></p>'
    assert "A study" in page(link.format("journal"), head=head).text
    assert "A study" not in page(link.format("news.bees"), head=head).text


def test_slideshow_longer_than_the_article_is_left_out_and_said():
    slides = paragraphs(f"Slide {n}. {FACT} {FACT}" for n in range(200))
    found = page(f'<div class="gallery">{slides}</div>', length=20)
    assert PROSE[19] in found.text
    assert FACT not in found.text
    assert found.unread == ("the captions of a slideshow",)


def test_style_variable_hides_nothing():
    assert FACT in page(f'<p style="--footer-display: none">{FACT}</p>').text


def test_text_around_hidden_elements_keeps_its_order():
    hidden = "<i hidden>x<b hidden>y</b>z</i>"
    assert (
        "One two three four." in page(f"<p>{hidden}One {hidden}two <b>three</b>{hidden} four.").text
    )


def test_pull_quote_is_not_repeated():
    assert page(f"<aside>{PROSE[0][:60]}</aside>").text.count(PROSE[0][:60]) == 1


TEASERS = "".join(
    f'<div><h3><a href="/{n}">Wasps {n}</a></h3><p>{"Wasps were seen by the mill. " * 6}</p></div>'
    for n in range(8)
)


@pytest.mark.parametrize(
    "after", [f"<div>{TEASERS}</div>", f"<article><h1>Wasps</h1>{paragraphs(PROSE[9:])}</article>"]
)
def test_other_stories_stay_out_even_if_longer(after):
    found = page(after=after, length=6)
    assert found.text.endswith(PROSE[5])
    assert PROSE[0] in found.text
    assert not found.unread


def test_round_up_keeps_its_linked_headings():
    assert "Wasps 7" in page(TEASERS).text


@pytest.mark.parametrize(
    "parts",
    [
        {"head": linked_data(isAccessibleForFree=False)},
        {"head": linked_data(isAccessibleForFree="False", wordCount=3000), "length": 24},
        {"head": '<meta property="article:content_tier" content="locked">'},
        {"end": '<div class="paywall-box"><p>Four crowns a week.</p></div>'},
        {"end": "<p>You have reached your monthly limit.</p>"},
    ],
)
def test_paywall_is_said(parts):
    assert "paywall" in page(**parts).unread[0]


def test_whole_copy_of_a_paid_article_is_not_called_cut():
    head = linked_data(isAccessibleForFree=False, hasPart={"cssSelector": ".paywall"})
    assert not page(end=f'<div class="paywall">{paragraphs(PROSE[4:13])}</div>', head=head).unread


@pytest.mark.parametrize(
    "parts",
    [
        {"head": '<link rel="next" href="https://a.example/bees/2/">'},
        {"end": "<nav>Seite 1 von 4</nav>"},
        {"end": '<div class="pager">1 <a href="?page=2">2</a> <a href="?page=3">3</a></div>'},
        {"after": '<a href="bees-b.html">Page suivante</a>'},
    ],
)
def test_further_pages_are_said(parts):
    assert "pages of the article" in page(**parts).unread[0]


@pytest.mark.parametrize("address", ["/wasps", "/?p=1234", "/bees/comment-page-2/"])
def test_next_post_is_not_a_further_page(address):
    assert not page(after=f'<a rel="next" href="{address}">Next</a>').unread


def test_much_text_dropped_from_the_article_is_said():
    found = page(f'<div class="social">{paragraphs([f"{FACT} {FACT}"] * 5)}</div>')
    assert FACT not in found.text
    assert "not extracted" in found.unread[0]


@pytest.mark.parametrize("opening", ["<font size=2>", "<div>", "<p><b>", "<blockquote><span>"])
def test_thousands_of_unclosed_tags_lose_no_text(opening):
    lines = "".join(f"{opening}line{n} &lt;i&gt;<br>" for n in range(3000))
    text = document(f"<!DOCTYPE html><html><body>{lines}<script>a<b</script>").text
    assert [word for word in text.split() if "line" in word] == [f"line{n}" for n in range(3000)]
    assert text.endswith("<i>")
