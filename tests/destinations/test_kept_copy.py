"""The kept copy in a vault, the links that lead to it, and NOTE_FOLDER."""

import hashlib
import re
import shutil
from urllib.parse import unquote

import pytest

from retenu.filer.archive import Archive
from retenu.filer.destinations.vault import Vault
from retenu.filer.note.compose import Note
from retenu.filer.note.text_fragment import sentence_url
from retenu.filer.verify.check import verify_home
from retenu.home.signs_of_use import note_id
from retenu.text.folder_pattern import parse_pattern
from support.pdf import make_pdf
from support.pictures import data_address, filed_card, picture
from support.web import essay, page, paragraphs


def test_copy_keeps_the_structure_and_is_not_taken_for_a_note(owner):
    blocks = [
        "## Sizes",
        "| a | b |\n| --- | --: |\n| 1 | `x` |",
        "```yaml\nretenu_id: 0123456789ab\n```",
        r"See [the *study*](https://a.example/b) and $\frac{a}{b}$.",
        "- one\n  1. two",
    ]
    owner.add("\n\n".join([essay("Bees").strip(), *blocks]), "bees.md")
    owner.run()

    [copy] = (owner.home.vault / "sources").iterdir()
    text = re.sub(r"\s\^at-\S+", "", copy.read_text())
    assert [block for block in blocks if block not in text] == []
    assert note_id(copy) is None


def test_links_lead_to_their_place_from_a_subfolder(owner, web):
    owner.set(NOTE_FOLDER="{kind}/{tag}")
    url = web.serve("/bees", page("Bees"))
    owner.add_link(url, tags=("hives/old",))
    owner.add(make_pdf(paragraphs("wasps", 12), "Wasps"), "no suffix")
    owner.run()

    vault = owner.home.vault
    bees, wasps = vault / "page/hives-old/Bees.md", vault / "document/untagged/Wasps.md"
    assert f"]({url}#:~:text=" in bees.read_text()
    assert "](../../sources/Wasps.pdf#page=" in wasps.read_text()
    places = re.findall(r"\]\((\.\./\S+?)#(\^[\w-]+)\)", bees.read_text())
    assert places
    assert all(f" {id}\n" in (bees.parent / unquote(file)).read_text() for file, id in places)
    files = (path for path in vault.rglob("*") if path.is_file())
    assert {path: hashlib.sha256(path.read_bytes()).hexdigest() for path in files} == {
        owner.root / path: sha for each in owner.outcomes() for path, sha in each.written.items()
    }
    owner.add_link(url)
    assert [result.detail for result in owner.run()] == [f"already filed as {bees}"]
    assert verify_home(owner.settings)[1] == []
    (vault / "sources/Wasps.pdf").unlink()
    [finding] = verify_home(owner.settings)[1]
    assert finding.kind == "info" and "Wasps.pdf" in finding.message


@pytest.mark.parametrize("pattern", ["../a", "/a", "a//b", "{month", "{title}", "Sources", "a#b"])
def test_bad_folder_pattern_is_refused(pattern):
    with pytest.raises(ValueError):
        parse_pattern(pattern)


@pytest.mark.parametrize(
    ("earlier", "quote", "terms"),
    [
        ("", "A *well-fed* [bee](http://b.example), too.", "A well%2Dfed bee%2C too."),
        ("", "Bees fly[^1] at $v^2$ all day.", "Bees fly,all day."),
        ("a b c d z. ", "A b c d e f g h i j k.", "A b c d e,h i j k."),
    ],
)
def test_text_fragment_holds_the_visible_words(earlier, quote, terms):
    found = sentence_url("http://a.example/#top", earlier + quote, len(earlier), quote)
    assert found == "http://a.example/#top:~:text=" + terms.replace(" ", "%20")


@pytest.mark.parametrize("lost", [[], ["note"], ["note", "pictures"]])
def test_filing_in_a_subfolder_is_resumed_where_it_stopped(owner, lost):
    owner.set(NOTE_FOLDER="{kind}/{tag}")
    owner.add(page("Bees", extra=f'<img src="{data_address(picture())}">'), "bees.html")
    card, vault = filed_card(owner), owner.home.vault

    def files():
        return {path: path.read_bytes() for path in vault.rglob("*") if path.is_file()}

    whole, [outcome] = files(), owner.outcomes()
    if "note" in lost:
        (vault / "page/untagged/Bees.md").unlink()
    if "pictures" in lost:
        shutil.rmtree(vault / "sources/Bees (figures)")
    note = Note(outcome, card, Archive(owner.home.archive).original(outcome))

    filed = Vault(owner.home, owner.settings.note_folder).file(note, resumed=True)

    assert files() == whole and filed.written == outcome.written


def test_a_footnote_is_real_only_if_it_has_both_its_mark_and_its_text(owner):
    text = "Bees dance[^1], hum[^2], sting[^3] and [sleep[^4]](https://a.example)."
    notes = "[^1]: In the dark.\n\n[^3]: javascript:x\n\n[^4]: At night.\n\n[^5]: Never cited."
    owner.add(f"{essay('Bees')}\n\n{text}\n\n{notes}\n", "bees.md")
    owner.run()

    [copy] = (owner.home.vault / "sources").iterdir()
    kept = copy.read_text()
    assert re.findall(r"\[\^\d\]:?", kept) == ["[^1]", "[^1]:"]
    assert "\n[^1]: In the dark.\n" in kept and "\n\\[5\\]: Never cited." in kept
