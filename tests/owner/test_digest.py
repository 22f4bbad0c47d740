import time

from markdown_it import MarkdownIt

from retenu.owner.digest import digest
from support.web import essay


def test_digest_has_notes_then_duplicates_then_what_is_held(owner):
    owner.add(essay("Bees"), "bees.md", why="for the talk")
    owner.run()
    owner.add(essay("Bees"), "copy.md")
    junk = owner.add(bytes(range(256)), "junk.bin")
    owner.run()

    head, day, repeats, held = owner.cli("digest").stdout.split("\n## ")
    assert "Filed: 1. Duplicates: 1. Held: 1." in head
    assert "**Bees**" in day and owner.outcomes()[0].summary[:50] in day and "for the talk" in day
    assert repeats.startswith("Duplicates") and "copy" in repeats and "**Bees**" in repeats
    assert held.startswith("Still held") and junk.id in held and "unsupported" in held

    later = digest(owner.home, time.time())
    assert "Bees" not in later and junk.id in later


def test_nothing_in_a_digest_is_active(owner):
    hostile = "<img src=x> ![a](b) [c](d) `e`"
    owner.add(f"{hostile} is a sentence.", f"{hostile}.txt", why=f"{hostile}\n# Heading")
    owner.add(bytes(range(256)), hostile)
    owner.run()
    html = MarkdownIt().render(digest(owner.home, 0))
    assert html.count("&lt;img src=x&gt; ![a](b) [c](d) `e`") >= 3
    assert not any(tag in html for tag in ("<img", "<a ", "<code", "<h1>Heading"))


def test_empty_digest_says_so(owner):
    assert digest(owner.home, 0).endswith("Nothing went in.")
