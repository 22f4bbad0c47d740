import pytest

from retenu.text.fingerprint import fingerprint
from retenu.text.resemblance import resemble
from retenu.text.url_key import link_key
from support.pdf import make_pdf
from support.web import essay, page, paragraphs

A_LINE_MORE = "<p>Updated on Tuesday by the keeper.</p>"


@pytest.mark.parametrize(
    "one, other",
    [
        ("https://a.org/x", "http://WWW.a.org:80/x/?utm_source=m&UTM_medium=e&fbclid=1#top"),
        ("https://a.org/x?a=1&b=2", "https://a.org/x?b=2&a=1"),
        ("https://forêt.example/été", "https://xn--fort-ipa.example/%C3%A9t%C3%A9"),
        ("https://youtu.be/abcDEF12345?si=x", "https://youtube.com/shorts/abcDEF12345"),
        ("https://youtu.be/abcDEF12345", "https://m.youtube.com/watch?v=abcDEF12345&t=9&list=P"),
        ("https://arxiv.org/abs/1706.03762", "https://arxiv.org/pdf/1706.03762v7.pdf"),
    ],
)
def test_two_addresses_of_one_thing_are_the_same_link(one, other):
    assert link_key(one) == link_key(other)


@pytest.mark.parametrize(
    "one, other",
    [
        ("https://a.org/?id=1", "https://a.org/?id=2"),
        ("https://a.org/#/one", "https://a.org/#/two"),
        ("https://a.org/X", "https://a.org/x"),
        ("https://a.org:8080/", "https://a.org/"),
        ("https://youtu.be/abcDEF12345", "https://youtu.be/abcdef12345"),
    ],
)
def test_addresses_of_two_things_are_two_links(one, other):
    assert link_key(one) != link_key(other)


def test_a_fingerprint_ignores_layout_but_no_figure_or_sign():
    assert fingerprint("# Bees\n\n- **dance**,\n  l’été") == fingerprint("Bees dance l'e\u0301té")
    assert fingerprint("[Agenda](https://a.org/1)") != fingerprint("[Agenda](https://a.org/2)")
    texts = ("Total: 12 €", "Total: -12 €", "Total: 12 $", "Total: 13 €", "🐝", "🐜", "?", "!")
    assert len(set(map(fingerprint, texts))) == len(texts)


def test_texts_resemble_each_other_if_they_share_half_the_runs_of_each():
    def text(count):
        return " ".join(map(str, range(count + 4)))

    assert resemble(text(100), text(50))
    assert not resemble(text(100), text(49))
    assert not resemble(text(49), text(100))


def test_the_same_text_is_a_duplicate_under_any_name_link_or_format(owner, web):
    text = "Bees\n\n" + "\n\n".join(paragraphs("Bees"))
    owner.add(essay("Bees").replace("keeper", "[keeper](https://a.org/who)"), "bees.md")
    owner.add(text.replace("\n", "\r\n").encode("utf-16"), "other.txt")
    owner.add(page("Bees"), "saved.html")
    owner.add(make_pdf([text]), "printed.pdf")
    owner.add_link(web.serve("/bees", page("Bees")))
    assert owner.kinds() == ["filed", *["duplicate"] * 4]
    assert (len(owner.notes()), len(owner.archives()), owner.left()) == (1, 5, [])


def test_the_same_link_with_about_the_same_text_is_a_duplicate(owner, web):
    """Plain text, which likeness alone never merges."""
    editions = (essay("Bees") + f"\nRead {count} times.\n" for count in range(9))
    url = web.serve("/bees", lambda _: (200, {}, next(editions).encode()))
    web.routes["/bees/"] = web.routes["/bees"]
    short = web.serve("/s", status=301, headers={"Location": url})
    typed = [f"{url}?utm_source=mail", f"{url}/?fbclid=1#top", short]
    for link in typed:
        owner.add_link(link)
    assert owner.kinds() == ["filed", "duplicate", "duplicate"]
    assert [each.source for each in owner.outcomes()] == typed


def test_two_web_pages_with_nearly_the_same_text_are_one_note(owner, web):
    owner.add_link(web.serve("/bees", page("Bees")))
    owner.add_link(web.serve("/amp", page("Bees", extra=A_LINE_MORE)))
    assert owner.kinds() == ["filed", "duplicate"]
    assert len({each.fingerprint for each in owner.outcomes()}) == 2


def test_two_files_with_nearly_the_same_text_are_two_notes(owner, web):
    for number in (1, 2):
        invoice = f"{essay('Invoice')}\nNumber {number}"
        owner.add(invoice)
        owner.add_link(web.serve(f"/{number}.pdf", make_pdf([invoice + "0"]), "application/pdf"))
    assert owner.kinds() == ["filed"] * 4


def test_neither_a_shared_path_nor_a_canonical_link_merges_two_pages(owner, web):
    canonical = f'<link rel="canonical" href="{web.url("/")}"></head>'
    url = web.serve("/", lambda r: (200, {}, page(r.path).replace("</head>", canonical).encode()))
    owner.add_link(f"{url}?id=1")
    owner.add_link(f"{url}?id=2")
    assert owner.kinds() == ["filed", "filed"]


def test_a_link_whose_text_changed_is_a_revision_that_names_the_earlier_note(owner, web):
    kinds = []
    for seed in ("first", "second", "first"):
        owner.add_link(web.serve("/bees", page("Bees", seed)))
        kinds += owner.kinds()
    assert kinds == ["filed", "revision", "duplicate"]
    assert (
        "Revises an earlier note: [Bees](Bees.md)" in (owner.home.vault / "Bees (2).md").read_text()
    )
    assert "Revises" not in (owner.home.vault / "Bees.md").read_text()


@pytest.mark.parametrize("change", ["edited", "moved", "deleted"])
def test_what_the_owner_did_to_a_note_stands_until_again_is_asked(owner, change):
    def vault():
        return {
            path: path.read_text()
            for path in owner.home.vault.rglob("*.md")
            if path.parent.name != "sources"
        }

    owner.add(essay("Bees"))
    owner.run()
    (note,) = owner.notes()
    if change == "edited":
        note.write_text(note.read_text() + "My own thought.\n")
    elif change == "moved":
        (note.parent / "Read").mkdir()
        note.rename(note.parent / "Read/Renamed.md")
    else:
        note.unlink()
    theirs = vault()

    owner.add(essay("Bees"))
    (result,) = owner.run()
    assert (result.kind, vault()) == ("duplicate", theirs)
    assert f"was {change} since" in result.detail
    assert "--again" in result.detail
    assert all(str(path) in result.detail for path in theirs)

    owner.add(essay("Bees"), again=True)
    assert owner.kinds() == ["filed"]
    assert vault().items() > theirs.items()
