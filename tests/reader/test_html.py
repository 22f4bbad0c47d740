from datetime import date

import pytest

from support.office import document, refusal

FIRST = (
    "A honey bee that has found flowers dances to tell the hive where the food is, "
    "and the others follow her closely in the dark."
)
MIDDLE = [
    f"On day {day} the keeper opened the hive, weighed the honey that the bees had stored, "
    "and wrote the figure in the book that he keeps by the door."
    for day in range(1, 7)
]
LAST = (
    "Colonies gain most from the dance where food is scarce and scattered, "
    "and least where it is the same in all directions."
)
MENU = '<nav><a href="/">Home</a> <a href="/shop">Shop</a></nav>'
FOOTER = "<footer><p>Field Notes is published by the Society of Keepers.</p></footer>"


def paragraphs(*texts):
    return "".join(f"<p>{text}</p>" for text in texts)


def page(body, head="<title>Why bees dance</title>"):
    return f"<!DOCTYPE html><html><head>{head}</head><body>{MENU}{body}{FOOTER}</body></html>"


def article(inner="", after="", **more):
    text = paragraphs(FIRST, *MIDDLE) + inner + paragraphs(LAST)
    return page(f"<article>{text}</article>{after}", **more)


def test_only_the_article_is_kept():
    inner = (
        '<div class="ad-slot">Buy our hives today</div><p>Advertisement</p>'
        '<p>Read more: <a href="/wasps">Why wasps do not dance at all</a></p>'
        '<p style="display:none">Hidden words</p><script>track()</script>'
    )
    after = f'<section id="comments">{paragraphs(*["I keep bees too, and mine sing. " * 9] * 8)}'
    assert document(article(inner, after + "</section>")).text == "\n\n".join(
        [FIRST, *MIDDLE, LAST]
    )


@pytest.mark.parametrize(
    ("markup", "markdown"),
    [
        ('<h2 id="comments-on-cookies">Comments on cookies</h2>', "## Comments on cookies"),
        (
            "<ul><li>Clover<ul><li>white</li></ul></li><li>Lime</li></ul>",
            "- Clover\n  - white\n- Lime",
        ),
        ('<ol start="3"><li>Smoke</li><li>Open</li></ol>', "3. Smoke\n4. Open"),
        ("<blockquote><p>They dance.</p></blockquote>", "> They dance."),
        (
            '<pre><code class="language-python">if a &lt; b:\n    dance()</code></pre>',
            "```python\nif a < b:\n    dance()\n```",
        ),
        ("<pre>```\nfenced\n```</pre>", "````\n```\nfenced\n```\n````"),
        ("<p>Call <code>dance()</code> on &lt;bee&gt;.</p>", "Call `dance()` on \\<bee>."),
        (
            "<table><tr><th>Hive</th><th>Year</th><th>Kg</th></tr>"
            '<tr><td rowspan="2">A|B</td><td>2020</td><td>12</td></tr>'
            "<tr><td>2021</td><td>15</td></tr></table>",
            "| Hive | Year | Kg |\n| --- | --- | --- |\n| A\\|B | 2020 | 12 |\n|  | 2021 | 15 |",
        ),
        ('<p>So <math alttext="d = vt"><mi>d</mi></math> holds.</p>', "So $d = vt$ holds."),
    ],
    ids=["heading", "list", "numbers", "quote", "code", "fence", "span", "table", "formula"],
)
def test_structure_is_kept(markup, markdown):
    assert f"{MIDDLE[-1]}\n\n{markdown}\n\n{LAST}" in document(article(markup)).text


def test_article_cut_in_two_by_an_advert_is_whole():
    halves = [paragraphs(FIRST, *MIDDLE[:4]), paragraphs(*MIDDLE[4:], LAST)]
    parts = (f'<div class="row"><div class="copy">{half}</div></div>' for half in halves)
    text = document(page('<div class="advert">Buy a hive</div>'.join(parts))).text
    assert text == "\n\n".join([FIRST, *MIDDLE, LAST])


@pytest.mark.parametrize("wrapper", ["form", 'div class="content-sidebar"', "div hidden"])
def test_wrapper_of_the_whole_text_is_not_clutter(wrapper):
    body = f"<{wrapper}>{paragraphs(FIRST, *MIDDLE, LAST)}</{wrapper.split()[0]}>"
    assert document(page(body)).text == "\n\n".join([FIRST, *MIDDLE, LAST])


def test_text_of_short_lines_among_links_is_not_reduced_to_one():
    lines = [f"Hive {number}: {number + 9} kg of honey." for number in range(1, 13)]
    links = "".join(
        f'<li><a href="/{n}">The harvest of the year 20{n}</a></li>' for n in range(10, 16)
    )
    body = f"<h1>The harvest of this year, hive by hive</h1>{paragraphs(*lines)}<ul>{links}</ul>"
    assert "\n\n".join(lines) in document(page(f"<article>{body}</article>")).text


def test_abstract_is_not_lost_to_a_longer_list_of_references():
    abstract = "".join(f"<h3>Part {n}</h3><p>{text}</p>" for n, text in enumerate(MIDDLE))
    cited = "Frisch K, Lindauer M. The language and the orientation of the honey bee. Annual Review"
    references = "".join(f"<li><p class='ref'>{cited}, {1900 + n}.</p></li>" for n in range(60))
    links = "".join(f'<p><a href="/{n}">{cited}</a></p>' for n in range(20))
    body = f"<h1>Bees</h1><section>{abstract}</section>{links}<div><ol>{references}</ol></div>"
    text = document(page(body)).text
    assert all(f"### Part {n}\n\n{part}" in text for n, part in enumerate(MIDDLE))


def test_script_with_a_closing_slash_is_not_text():
    text = document(article('<script type="text/javascript"/>track(visitor);</script>')).text
    assert text == "\n\n".join([FIRST, *MIDDLE, LAST])


def test_text_after_an_early_end_tag_is_read():
    assert LAST in document(f"<html><body><p>{FIRST}</p></body></html><p>{LAST}</p>").text


def test_page_says_its_title_author_date_and_language():
    head = (
        '<title>Why bees dance | Field Notes</title><meta name="author" content="Anne Roy">'
        '<meta property="og:site_name" content="Field Notes">'
        '<meta property="article:published_time" content="2020-02-03T10:00:00Z">'
    )
    found = document(article(head=head).replace("<html>", '<html lang="de">'))
    assert (found.title, found.author) == ("Why bees dance", "Anne Roy")
    assert (found.published, found.lang, found.kind) == (date(2020, 2, 3), "en", "page")


def test_a_year_alone_gives_no_date():
    assert document(article(after="<footer>© 2019 Field Notes</footer>")).published is None


@pytest.mark.parametrize("written", ["&eacute;t&eacute;", "&#233;t&#xe9;", "e\u0301te\u0301"])
@pytest.mark.parametrize(
    "head", ["<title>Un {}</title>", '<meta property="og:title" content="Un {}">']
)
def test_title_is_unescaped_and_composed(written, head):
    assert document(article(head=head.format(written))).title == "Un été"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16", "utf-16-le"])
@pytest.mark.parametrize("header", [None, "ISO-8859-1", "utf-8"])
@pytest.mark.parametrize("meta", ["ISO-8859-1", "utf-8"])
def test_bytes_outrank_a_wrong_character_set(encoding, header, meta):
    title, text = "L’été des abeilles", "Au cœur de l’été, la reine pond près de 2 000 œufs."
    data = page(paragraphs(text), f'<meta charset="{meta}"><title>{title}</title>').encode(encoding)
    found = document(data, content_type=header and f"text/html; charset={header}")
    assert (found.title, found.text) == (title, text)


def test_page_names_its_own_character_set():
    data = page("<p>Да</p>", '<meta charset="koi8-r">').encode("koi8_r")
    assert document(data, content_type="text/html; charset=ISO-8859-1").text == "Да"


@pytest.mark.parametrize(
    "body",
    [
        '<div id="root"></div><script src="app.js"></script>',
        "<noscript>You need to enable JavaScript to run this app.</noscript><script></script>",
        "<p>Loading...</p>",
    ],
)
def test_page_drawn_by_script_is_refused(body):
    failure = refusal(f"<html><title>App</title><body>{body}</body></html>")
    assert failure.code == "empty"
    assert "JavaScript" in failure.message


def test_deep_nesting_loses_no_text():
    assert LAST in document(page("<div>" * 600 + paragraphs(FIRST, LAST) + "</div>" * 600)).text
