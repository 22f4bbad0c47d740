"""Things that are alike without being the same, and the same thing in other clothes."""

import random
from email.message import EmailMessage

import pytest

from retenu.filer.archived_card import load_archived_card
from retenu.filer.duplicates import revisions
from retenu.filer.duplicates.syndication import WebPage, same_page
from retenu.filer.duplicates.titles import same_title
from retenu.text.word_diff import differences
from support.web import essay, page, paragraphs

BODY = "\n\n".join(paragraphs("Terms"))


def mail(subject="Your invoice", sender="ann@example.org", attachment=None, **headers):
    message = EmailMessage()
    for name, value in {"Subject": subject, "From": sender, **headers}.items():
        message[name] = value
    message.set_content("Hello,\n\nPlease find your invoice attached.\n")
    if attachment:
        message.add_attachment(attachment, "application", "pdf", filename="invoice.pdf")
    return message.as_bytes()


def changes(before, after, earlier_html=""):
    return revisions.changes(f"{BODY}\n\n{before}", f"{BODY}\n\n{after}", lambda: earlier_html)


def last_note(owner):
    return (owner.root / owner.outcomes()[-1].note).read_text()


def test_mails_with_one_body_are_told_apart_by_their_headers_and_attachments(owner):
    owner.add(mail(), "1.eml")
    owner.add(mail(Received="by another.example.org"), "saved again.eml")
    owner.add(mail("Re: Your invoice"), "2.eml")
    owner.add(mail(sender="bob@example.org"), "3.eml")
    owner.add(mail(attachment=b"March"), "4.eml")
    owner.add(mail(attachment=b"April"), "5.eml")
    assert owner.kinds() == ["filed", "duplicate", *["filed"] * 4]
    assert "Resembles an earlier note: [Your invoice" in last_note(owner)


def test_a_card_names_the_attachments_of_a_mail(owner):
    owner.add(mail(attachment=b"March"), "1.eml")
    owner.run()
    (card,) = owner.home.archive.glob("*/*/card.json")
    assert load_archived_card(card.parent).document.attachments == ("invoice.pdf",)


def test_mails_that_differ_only_by_recipient_or_time_are_both_filed(owner):
    for recipient, hour in (("anna", "09"), ("bob", "09"), ("bob", "17")):
        sent = f"Mon, 01 Jun 2026 {hour}:00:00 +0000"
        owner.add(mail(To=f"{recipient}@example.org", Date=sent), "code.eml")
    assert owner.kinds() == ["filed"] * 3


def test_bookings_that_share_their_terms_are_both_filed_and_linked(owner, web):
    for code in ("QX7 on 3 May", "RB2 on 9 June"):
        html = page("Booking", "Terms", f"<p>Your booking has the code {code}.</p>")
        owner.add_link(web.serve(f"/{code[:3]}", html))
    assert owner.kinds() == ["filed", "filed"]
    assert "Resembles an earlier note: [Booking](Booking.md)" in last_note(owner)


def test_the_same_terms_under_two_titles_are_two_pages(owner, web):
    for hotel in ("Lake", "Park"):
        html = page("Terms").replace("<h1>Terms</h1>", "").replace("Terms", f"Hotel {hotel}")
        owner.add_link(web.serve(f"/{hotel}", html))
    assert owner.kinds() == ["filed", "filed"]


def test_a_file_names_the_one_that_it_resembles_and_no_other(owner):
    for name, total in (("March", "1.500"), ("April", "1,500")):
        owner.add(f"{BODY}\n\nTotal: {total}", f"{name}.txt")
    assert owner.kinds() == ["filed", "filed"]
    assert "Resembles an earlier note: [March](March.md)" in last_note(owner)
    owner.add(essay("Oaks"))
    assert owner.kinds() == ["filed"]
    assert "Resembles" not in last_note(owner)


@pytest.mark.parametrize(
    "lang, heading, label",
    [("en", "What changed", "Before:"), ("fr", "Ce qui a changé", "Avant :")],
)
def test_a_revision_says_what_changed_in_inert_words(owner, web, lang, heading, label):
    french = "Les abeilles ne sortent pas de la ruche quand il fait froid et que le vent souffle. "
    body = BODY if lang == "en" else french * 9
    for price in ("0.10", "0.15"):
        text = f"# Prices\n\n{body}\n\nThe [[jar]] costs ${price} each.\n"
        owner.add_link(web.serve("/prices", text, "text/markdown"))
        kinds = owner.kinds()
    assert kinds == ["revision"]
    before, after = last_note(owner).partition(f"## {heading}\n")[2].splitlines()[:2]
    assert before.startswith(f"- {label} ")
    assert before.endswith(r"\[\[jar\]\] costs \$0.10 each.")
    assert after.endswith(r"\$0.15 each.")


@pytest.mark.parametrize(
    "before, after",
    [
        ("It costs $0.10.", "It costs $0.15."),
        ("The balance is $5.", "The balance is -$5."),
        ("It was 5 °C.", "It was –5 °C."),
        ("Take 5 mg.", "Take .5 mg."),
        ("There are 106 cells.", "There are 10⁶ cells."),
        ("It is safe.", "It is not safe."),
        (
            "Mix 1−2, 3−4 or 5−6 eggs and then bake for 20 minutes.",
            "Mix 1−2, 3−4 or 5−6 eggs and then bake for 30 minutes.",
        ),
        ("The dam broke 3 years ago.", "The dam broke 5 years ago."),
        ("The council received 12 comments.", "The council received 21 comments."),
        ("Holding: 100 shares", "Holding: 200 shares"),
        ("", "Correction: the keeper was misquoted."),
    ],
)
def test_one_changed_figure_or_word_is_a_change(before, after):
    ((old, new),) = changes(before, after, f"<p>{BODY}</p><p>{before}</p><p>Do not share</p>")
    assert old.endswith(before[-24:]) and new.endswith(after.replace("⁶", "^6")[-24:])


@pytest.mark.parametrize(
    "before, after",
    [
        ("999 views", "1.2K views"),
        ("No comments", "Comments (3)"),
        ("Posted 3 hours ago by Ann.", "Posted 2 days ago by Ann."),
        ("By Ann · just now · 1 comment · 4 shares", "By Ann · 5h ago · 12 comments · 9 shares"),
        ("This article has been read 12 times.", "This article has been read 1,200 times."),
        ("Publié il y a 3 heures. 1 204 vues.", "Publié il y a un jour. 15 310 vues."),
        ("Read also: Why oaks fall", "Read also: Ten hives to see"),
    ],
)
def test_a_counter_or_a_relative_time_is_no_change(before, after):
    assert changes(before, after) == []


def test_what_a_better_parser_finds_in_the_same_page_is_no_change():
    html = (
        f"<p>{BODY}</p><p>It has 10<sup>6</sup> cells.</p><aside>A hive in the snow, 1921</aside>"
    )
    after = "A hive in the snow, 1921\n\nIt has 10^6 [cells](https://a.org/cells).[^1]"
    assert changes("It has 106 cells.", after, html) == []
    assert changes("It has 106 cells.", after.replace("1921", "1922"), html)


def test_a_long_text_shows_its_first_changes_only():
    old = "\n\n".join(paragraphs("Long", 300))
    found = revisions.changes(old, old.replace("hive", "nest"), str)
    assert len(found) == revisions.MOST_SHOWN + 1
    assert all("hive" in before and "nest" in after for before, after in found)


def test_the_differences_turn_the_old_words_into_the_new():
    pick = random.Random(1)
    for _ in range(500):
        old, new = (pick.choices("ab", k=pick.randrange(30)) for _ in range(2))
        mended = list(old)
        for gone, come in reversed(list(differences(old, new))):
            mended[gone.start : gone.stop] = new[come.start : come.stop]
        assert mended == new


def test_a_syndicated_article_is_a_duplicate_at_every_visit(owner, web):
    owner.add_link(web.serve("/bees", page("Bees", extra="<p>© 2026 The Daily.</p>")))
    credit = "<p>This article was first published by The Daily on 3 May 2026.</p>"
    copy = page("Bees", extra=credit).replace("</title>", " | The Herald</title>")
    owner.add_link(web.serve("/herald", copy))
    assert owner.kinds() == ["filed", "duplicate"]
    owner.add_link(web.serve("/herald", f"{copy}<!-- served again -->"))
    assert owner.kinds() == ["duplicate"]


@pytest.mark.parametrize(
    "one, other",
    [
        ("Guest: Ann Lee", "Guest: Bob Roy"),
        ("© Acme, invoice 1041", "© Acme, invoice 1042"),
        ("", "Paid: 40 €"),
        ("It is safe.", "It is not safe."),
    ],
)
def test_what_a_page_alone_says_is_not_taken_for_a_footer(one, other):
    ours = WebPage("a.org/terms", "Terms", f"{BODY}\n\n{one}")
    assert not same_page(ours, WebPage("b.org/terms", "Terms", f"{BODY}\n\n{other}"))


def test_titles_may_differ_by_a_site_name_only():
    assert same_title("Why bees dance | The Daily", "Herald - Why bees dance")
    assert not same_title("Your booking - 3 May", "Your booking - 9 May")
    assert not same_title("Hotel du Lac", "Hotel du Parc")


def test_the_same_bytes_are_a_duplicate_whatever_the_parser_makes_of_them(owner, web, edit_card):
    owner.add_link(web.serve("/bees", page("Bees")))
    assert owner.kinds() == ["filed"]
    for deposit in (owner.add(page("Bees"), "saved.html"), owner.add_link(web.url("/bees"))):
        owner.read()
        edit_card(deposit, document={"text": "Quite another reading."}, synthesis={"points": []})
    assert [result.kind for result in owner.file()] == ["duplicate"] * 2
