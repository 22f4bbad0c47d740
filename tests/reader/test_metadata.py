"""Metadata is right or absent."""

import json
from datetime import date, timedelta

import pytest
from pydantic import ValidationError

from retenu.reader.language import choose_language
from retenu.reader.sources.authors import clean_author
from retenu.reader.sources.claimed_address import web_address
from retenu.reader.sources.dates import find_date
from retenu.spool.card import Document
from support.office import document

ENGLISH = (
    "A bee that has found flowers dances on the comb, and the others follow it in the dark. "
    "The angle of the dance gives the direction, and its length is a measure of the distance. "
)
FRENCH = (
    "Une abeille qui a trouvé des fleurs danse sur le rayon, et les autres la suivent dans le "
    "noir. Son angle donne la direction, et sa durée est une mesure de la distance. "
)
CATALAN = (
    "Una abella que ha trobat flors balla a la bresca, i les altres la segueixen en la foscor. "
    "El ball dona la direcció de les flors, i la durada és una mesura de la distància. "
)
SLOVAK = (
    "Včela, ktorá našla kvety, tancuje na pláste a ostatné idú za ňou v tme. Je to tak, že uhol "
    "tanca ukazuje smer od úľa a jeho dĺžka je mierou vzdialenosti, ale aj kvality. "
)
MAY_3 = date(2021, 5, 3)


def page(byline="", head="", before="", after=""):
    return document(
        f'<html><head><title>Why bees dance</title>{head}<meta property="og:site_name" '
        f'content="Field Notes"></head><body>{before}<main><article><h1>Why bees dance</h1>{byline}'
        f"<p>{ENGLISH * 2}</p><p>So it goes. {ENGLISH}</p><p>Again. {ENGLISH}</p></article></main>"
        f"{after}</body></html>"
    )


def json_ld(value):
    return f'<script type="application/ld+json">{json.dumps(value)}</script>'


@pytest.mark.parametrize(
    ("byline", "names"),
    [
        ("By Anne Roy May 3, 2021", "Anne Roy"),
        ("Par Léa de la Tour, publié le 3 mai 2021", "Léa de la Tour"),
        ("Anne Roy is a beekeeper who lives in Lyon.", "Anne Roy"),
        ("Anne Roy Follow", "Anne Roy"),
        ("Anne Roy (@anne) · 5 min read", "Anne Roy"),
        ("Anne Roy, Senior Editor, Field Notes, and Paul Ott, Staff Writer", "Anne Roy, Paul Ott"),
        ("Anne Roy Staff Writer", "Anne Roy"),
        *(
            (name, name)
            for name in (
                "Roy, Anne; Ott, Paul",
                "Theresa May and J. R. O'Neil",
                "Von Neumann, John",
                "World Health Organization",
                "bell hooks",
                "A. Roy et al.",
                "Institut national de la statistique",
                "村上春樹",
            )
        ),
        *(
            (other, None)
            for other in (
                "Follow",
                "Published May 3, 2021",
                "About the author",
                "admin",
                "Microsoft Office User",
                "example.org",
                "https://example.org/anne",
                "She keeps forty hives near the river",
            )
        ),
    ],
)
def test_an_author_is_only_names(byline, names):
    assert clean_author(byline) == names


@pytest.mark.parametrize(
    "parts",
    [
        {"byline": '<div class="byline">By Anne Roy <span>May 3, 2021</span> <a>Follow</a></div>'},
        {"byline": "<p>Posted on 3 May 2021 by Anne Roy</p>"},
        {"byline": "<p><span>By Anne Roy</span><span>May 3, 2021</span></p>"},
        {"byline": "<address>Anne Roy</address><p>Updated 9 May 2021 · Published 3 May 2021</p>"},
        {"byline": "<p>Anne Roy · 3 mai 2021</p>"},
        {"byline": "<p>03.05.2021</p><p>Anne Roy, Research Scientist</p>"},
        {
            "byline": '<p><a href="/author/anne">Anne Roy</a></p><p>Updated <time datetime='
            '"2022-01-09">later</time></p><p><time datetime="2021-05-03">Monday</time></p>',
            "head": '<meta name="author" content="Field Notes">',
        },
        {
            "head": json_ld(
                {
                    "@graph": [
                        {"@type": "Comment", "author": "Paul Ott", "datePublished": "2022-01-09"},
                        {"@type": "Article", "author": {"@id": "a"}, "datePublished": "2021-05-03"},
                        {"@type": "Person", "@id": "a", "name": "Anne Roy"},
                    ]
                }
            )
        },
    ],
)
def test_a_page_gives_its_own_author_and_date(parts):
    other = '<aside><a rel="author">Paul Ott</a><time datetime="2019-01-22">then</time></aside>'
    found = page(**parts, after=other)
    assert (found.author, found.published) == ("Anne Roy", MAY_3)


@pytest.mark.parametrize(
    "parts",
    [
        {"before": f'<header><p class="date">{date.today():%d %B %Y}</p></header>'},
        {"byline": "<p>Last updated 3 May 2021</p><p>Photo by Paul Ott</p>"},
        {"byline": "<p>The hive swarmed on 3 May 2021, led by Queen Mab.</p>"},
        {"byline": "<h2>By Design</h2><p>Deadline: 3 May 2021</p>"},
        {"byline": "<pre>start: 2021-05-03</pre>"},
        {"after": '<ol id="comments"><li><b class="author">Paul Ott</b><time>3 May 2021</time>'},
        {"head": '<meta name="copyright" content="2021"><meta name="date" content="2021">'},
        {"head": json_ld({"@type": "Article", "author": [[], {"name": 3}], "datePublished": {}})},
    ],
)
def test_other_names_and_dates_are_not_the_articles(parts):
    found = page(**parts)
    assert (found.author, found.published) == (None, None)


def test_a_date_is_read_only_if_it_is_certain():
    for text in ("2021年5月3日", "3. Mai 2021", "3 de mayo de 2021", "May 3rd, 2021", "20210503"):
        assert find_date(text) == MAY_3
    assert find_date("03/05/2021", "fr") == MAY_3
    later = str(date.today() + timedelta(days=9))
    for text in ("03/05/2021", "May 2021", "2021-02-30", "1970-01-01", later):
        assert find_date(text, "en") is None


@pytest.mark.parametrize(
    ("declared", "text", "lang"),
    [
        ("en", FRENCH, "fr"),
        ("ca", CATALAN, "ca"),
        ("sk", SLOVAK, "sk"),
        ("fr", FRENCH + ENGLISH * 2, "fr"),
        ("mr", "मधमाशी फुले सापडल्यावर नाचते आणि इतर तिच्या मागे जातात", "mr"),
        ("zh", f"蜜蜂找到花以后会跳舞。{ENGLISH}", "zh"),
        ("en", "蜜蜂找到花以后会跳舞，别的蜜蜂就跟着它。", "zh"),
        (None, ENGLISH, "en"),
    ],
)
def test_a_declared_language_stands_unless_the_text_is_clearly_in_another(declared, text, lang):
    assert choose_language(declared, text) == lang


@pytest.mark.parametrize(
    ("name", "title"),
    [
        ("talk.en.vtt", "Today we open the hive"),
        ("How to open a hive.vtt", "How to open a hive"),
    ],
)
def test_captions_are_titled_by_their_first_words_unless_their_name_says_more(name, title):
    cue = "<v Anne>[Music] Hello everyone. Today we open the hive. It is warm."
    assert document(f"WEBVTT\n\n00:01.000 --> 00:05.000\n{cue}\n", name).title == title


@pytest.mark.parametrize("name", ["Scan_0042.txt", "Sans titre (2).txt", "9f86d081884c7d65.txt"])
def test_a_meaningless_name_is_not_a_title(name):
    assert document(f"The hive swarmed today. {ENGLISH}", name).title == "The hive swarmed today"


@pytest.mark.parametrize(
    ("head", "address"),
    [
        (
            "<!--\n Page saved with SingleFile \n url: https://a.example/b \n-->",
            "https://a.example/b",
        ),
        ("<!-- saved from url=(0019)https://a.example/b -->", "https://a.example/b"),
        ('<link rel="canonical" href="https://a.example/été">', "https://a.example/%C3%A9t%C3%A9"),
        ('<meta property="og:url" content="https://a.example/b">', "https://a.example/b"),
        ('<link rel="canonical" href="https://a.example/">', None),
        ('<link rel="canonical" href="http://localhost:4000/b">', None),
        ("<!-- saved from url=(0014)about:internet -->", None),
    ],
)
def test_a_saved_page_gives_its_address(head, address):
    assert page(head=head).saved_from == address


def test_a_page_saved_as_one_file_gives_its_address():
    saved = (
        "From: <Saved by Blink>\nSnapshot-Content-Location: https://a.example/b\n"
        "Date: Mon, 3 May 2021 10:00:00 +0000\nMIME-Version: 1.0\n"
        'Content-Type: multipart/related; type="text/html"; boundary="b"\n\n'
        f"--b\nContent-Type: text/html\n\n<p>{ENGLISH}</p>\n--b--\n"
    )
    found = document(saved, "bees.mhtml")
    assert (found.saved_from, found.published) == ("https://a.example/b", None)


@pytest.mark.parametrize(
    "claim",
    ["javascript:a()", "file:///a", "https://a.example@b.example/", "https://", "https://a\n.b/"],
)
def test_only_a_web_address_is_taken_or_allowed_on_a_card(claim):
    assert web_address(claim) is None
    with pytest.raises(ValidationError):
        Document(kind="page", text="a", saved_from=claim)


def test_a_clip_gives_its_source_tags_author_and_date_but_not_the_day_of_clipping():
    fields = (
        'source: https://a.example/b\nauthor:\n  - "[[Anne Roy]]"\n  - [[Paul Ott]]\n'
        'created: 2024-02-02\ntags: "#bees #nature/insects"\n'
    )
    found = document(f"---\n{fields}published: May 3, 2021\n---\n{ENGLISH}")
    assert (found.saved_from, found.tags) == ("https://a.example/b", ("bees", "nature/insects"))
    assert (found.author, found.published, found.unread) == ("Anne Roy, Paul Ott", MAY_3, ())
    assert document(f"---\n{fields}published:\n---\n{ENGLISH}").published is None


def test_a_text_file_loses_nothing_in_silence():
    assert "Warning: bees sting" in document(f"---\nWarning: bees sting\n---\n{ENGLISH}").text
    found = document(f"---\ntitle: Bees\nrating: 4\nsource: A book\n---\n{ENGLISH}")
    assert found.unread == ("these fields of the front matter: rating, source",)
    damaged = document(f"{FRENCH} 12\ufffd5 ruches")
    assert damaged.unread == ("characters that could not be decoded, shown as \ufffd: 1",)


def test_a_blog_named_after_its_account_has_that_author():
    site = '<meta property="og:site_name" content="{0}"><meta name="author" content="{1}">'
    assert page(head=site.format("Mielle", "Mielle (mielle_42)")).author == "Mielle"
    assert page(head=site.format("Mielle", "Mielle")).author is None
