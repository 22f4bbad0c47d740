"""A small difference that matters makes a note, and one that a site or an editor makes does not."""

import textwrap

import pytest

from retenu.filer.duplicates import revisions
from retenu.filer.duplicates.syndication import WebPage, same_page
from support.web import page, paragraphs

BODY = "\n\n".join(paragraphs("Terms"))


def web_page(link, title="Fair", opening="", closing=""):
    return WebPage(link, title, f"{opening}\n\n{BODY}\n\n{closing}")


def changes_mid_article(before, after):
    return revisions.changes(
        f"{BODY}\n\n{before}\n\n{BODY}",
        f"{BODY}\n\n{after}\n\n{BODY}",
        lambda: f"<p>{BODY}</p><p>{before}</p><p>{BODY}</p>",
    )


@pytest.mark.parametrize("other_link", ["a.org/2", "b.org/2", "a.org/1/amp"])
@pytest.mark.parametrize(
    "part, one, other",
    [
        ("title", "Booking confirmed - Hotel Lisbon", "Booking confirmed - Hotel Oslo"),
        ("title", "Fair", "Fair | Cancelled"),
        ("opening", "Updated date: 3 May 2027, hall 4.", "Updated date: 19 June 2027, hall 12."),
        ("opening", "Posted to Anna Smith, Lisbon, on 3 May.", "Posted to Bob Jones on 3 May."),
        ("opening", "By Friday, bring the money.", "By Monday, bring the keys."),
        ("opening", "", "CANCELLED: the fair will not take place because of the flood."),
    ],
)
def test_pages_that_differ_in_substance_are_two_on_any_site(other_link, part, one, other):
    assert not same_page(web_page("a.org/1", **{part: one}), web_page(other_link, **{part: other}))


@pytest.mark.parametrize(
    "part, one, other",
    [("title", "Fair - Lisbon", "Fair - Oslo"), ("closing", "", "Bring your own chair.")],
)
def test_unrecognised_words_are_a_sites_only_between_two_sites(part, one, other):
    first = web_page("a.org/1", **{part: one})
    assert not same_page(first, web_page("a.org/2", **{part: other}))
    assert same_page(first, web_page("b.org/1", **{part: other}))
    assert same_page(first, web_page("a.org/1?print=1", **{part: other}))


def test_a_name_or_a_credit_that_is_plainly_a_sites_passes_on_one_host():
    first = web_page("a.org/1", "Fair | Gazette", "Published on 3 May 2026 by Ann Lee")
    assert same_page(first, web_page("a.org/2", "Fair - Herald", "By Ann Lee", "© The Herald"))
    assert same_page(first, web_page("a.org/2", "Fair - Zenith", "", "Republished from Acme."))


@pytest.mark.parametrize(
    "template, before, after",
    [
        ("## The consultation drew {} comments against the dam", "120", "920"),
        ("- Last dose of insulin given {} hours ago", "2", "9"),
        ("Last dose · {} hours ago", "2", "9"),
        ("| Sample A | {} reads |", "30", "90"),
        ("- {} reads", "30", "90"),
        ("Monday: {} visitors", "30", "90"),
        ("Delivery: {}", "today", "yesterday"),
        ("Delivery:\n\n{}", "today", "yesterday"),
        ("Related: the fee rises to {} euros on 1 March.", "10", "40"),
        ("The laser gives 5 {} at the gate.", "mW", "MW"),
        ("The result is {} euros.", "500", "(500)"),
        ("The total is {} in this case.", "2*3", "2-3"),
    ],
)
def test_a_changed_figure_in_the_article_is_a_change(template, before, after):
    assert len(changes_mid_article(template.format(before), template.format(after))) == 1


@pytest.mark.parametrize(
    "template",
    [
        "{0},204 views · {0} hours ago",
        "## {0} comments",
        "Posted in Science {0} hours ago by ann",
        "Read also: [{0} hives to see](https://a.org/{0})",
    ],
)
def test_a_counter_that_stands_alone_is_no_change_even_mid_article(template):
    assert changes_mid_article(template.format(2), template.format(9)) == []


@pytest.mark.parametrize(
    "byline",
    [
        "Ann Lee, staff writer, {} hours ago",
        "Ann Lee {} hours ago",
        "- {} views",
        "Science | {}h ago",
    ],
)
def test_a_counter_in_a_byline_is_no_change(byline):
    before, after = (f"# Bees\n\n{byline.format(count)}\n\n{BODY}" for count in (2, 9))
    assert revisions.changes(before, after, str) == []


def test_case_and_punctuation_count_between_files_of_one_format(owner):
    pairs = [
        ("a.csv", "name,in,out\nrent,,900\n", "name,in,out\nrent,900,\n"),
        ("b.txt", "gas\t\t70\n", "gas\t70\t\n"),
        ("c.txt", "Result: (500) euros", "Result: 500 euros"),
        ("d.txt", "Wifi password: aBcD#efG!", "Wifi password: AbCd?EFg*"),
        ("e.md", "Let's eat, Grandma.", "Let's eat Grandma."),
    ]
    for name, one, other in pairs:
        owner.add(one, name)
        owner.add(other, name)
    assert owner.kinds() == ["filed"] * 2 * len(pairs)


def test_the_way_that_a_file_was_saved_does_not_count(owner):
    text = f"Un well-known été.\n\n{BODY}"
    wrapped = "\n\n".join(
        textwrap.fill(each, 9, break_long_words=False) for each in text.split("\n\n")
    )
    owner.add(text, "one.txt")
    owner.add(wrapped.replace("\n", " \r\n").encode("utf-16"), "two.txt")
    assert owner.kinds() == ["filed", "duplicate"]


def test_a_moved_comma_in_a_download_is_a_revision(owner, web):
    for row in ("rent,,900", "rent,900,"):
        owner.add_link(web.serve("/accounts.csv", f"name,in,out\n{row}\n", "text/plain"))
        kinds = owner.kinds()
    assert kinds == ["revision"]
    assert owner.outcomes()[-1].changes == [["name,in,out rent,,900", "name,in,out rent,900,"]]


def test_a_title_that_changes_after_its_dash_is_a_revision(owner, web):
    for state in ("Pending", "Shipped"):
        html = (
            page("Order").replace("<h1>Order</h1>", "").replace("</title>", f" - {state}</title>")
        )
        owner.add_link(web.serve("/order", html))
        kinds = owner.kinds()
    assert kinds == ["revision"]
