"""Parts of an article that have the markup of boilerplate, and languages that look like others."""

import pytest

from retenu.reader.language import choose_language
from support.office import document

PROSE = "".join(
    f"<p>On day {day} the keeper opened the hive, weighed the honey that the bees had stored, "
    "and wrote the figure in the book that he keeps by the door.</p>"
    for day in range(2)
)
LINKS = "".join(f'<li><a href="/g/{n}">Guide to hive {n}</a></li>' for n in range(5))


def page(start="", middle="", end="", comment=""):
    return document(
        f'<html>{comment}<title>Bees</title><nav><a href="/">Home</a></nav><article><h1>Bees</h1>'
        f"{start}<div>{PROSE}{middle}{PROSE.replace('day', 'night')}</div>{end}</article></html>",
        "page.html",
    )


@pytest.mark.parametrize(
    ("place", "markup", "wanted"),
    [
        ("middle", f"<p>Our guides cover the season.</p><ul>{LINKS}</ul>", "- Guide to hive 4"),
        ("start", "<form><h2>Ingredients</h2><ul><li><label>3 eggs</label></ul></form>", "3 eggs"),
        ("start", '<div class="meta"><p>Claim: Bees nap.</p><p>Rating: False</p></div>', "False"),
        ("end", '<a href="#">Do bees nap?</a><div hidden>Yes, 5 hours.</div>', "nap?\n\nYes, 5"),
        ("end", '<button onclick="t()">Solution</button><div hidden>It is 42.</div>', "It is 42."),
        ("end", "<footer><p>Update, 4 May: the count rose to 512 hives.</p></footer>", "512"),
        ("middle", '<p>Earn <span class="credits">6 credits</span> a term.</p>', "6 credits a"),
        ("middle", "<p>Press <button>Save</button> twice.</p>", "Press Save twice."),
        (
            "middle",
            '<div class="date">1921</div><p>One hive.</p><div class="date">1954</div><p>Two.</p>',
            "1921\n\nOne hive.\n\n1954",
        ),
        (
            "middle",
            '<table><tr><th>Hive<th>Queen<tr><td>A<td><img alt="Yes" src="y.png"></table>',
            "| A | Yes |",
        ),
    ],
)
def test_a_part_of_the_article_stays(place, markup, wanted):
    assert wanted in page(**{place: markup}).text


@pytest.mark.parametrize(
    "markup",
    [
        f"<h3>Related stories</h3><ul>{LINKS}</ul>",
        '<form><label>Guide to hive prices, sent weekly</label><input name="mail"></form>',
        '<div class="meta">Guide to hive care, 3 min</div>',
    ],
)
def test_what_surrounds_it_stays_out(markup):
    assert "Guide to hive" not in page(middle=markup).text


def test_a_drawn_formula_is_listed_as_not_read():
    found = page(middle="<p>So <mjx-container><svg></svg></mjx-container> holds.</p>")
    assert found.unread == ("a formula that the page has only as a drawing",)


def test_links_are_relative_to_the_address_that_singlefile_saved():
    found = page(
        middle='<p>The keeper wrote <a href="../b">a guide</a> for those who begin.</p>',
        comment="<!--\n Page saved with SingleFile \n url: https://example.org/a/x/ \n-->",
    )
    assert "[a guide](https://example.org/a/b)" in found.text


@pytest.mark.parametrize(
    ("declared", "wanted"), [(None, None), ("en", None), ("ca", "ca")], ids=str
)
def test_catalan_is_not_taken_for_a_neighbour(declared, wanted):
    text = (
        "Els apicultors de la vall han comptat les arnes amb molta cura, però el nombre és més "
        "baix que el de la primavera passada. Aquest any la sequera també ha reduït la collita "
        "de mel, i una part dels eixams no ha sobreviscut en un hivern que va ser molt llarg."
    )
    assert choose_language(declared, text) == wanted
