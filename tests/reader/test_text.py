from datetime import date

import pytest

from retenu.reader.language import detect
from support.office import document, refusal
from support.prose import BEES


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
def test_any_encoding_and_line_end_give_the_same_document(encoding, line_end):
    text = "# L’été\n\nLa reine pond près de 2 000 œufs par jour.\n\n- le miel\n- la cire"
    found = document(text.replace("\n", line_end).encode(encoding), "notes.md")
    assert (found.title, found.text, found.lang) == ("L’été", text, "fr")


def test_front_matter_gives_the_fields_and_leaves_the_text():
    fields = "title: 'Bees: a guide'\nauthors: [Anne Roy, Paul]\ndate: 2020-02-03\nlang: no"
    found = document(f"---\n{fields}\n---\n{BEES}", "a.md")
    assert (found.title, found.author) == ("Bees: a guide", "Anne Roy, Paul")
    assert (found.published, found.lang, found.text) == (date(2020, 2, 3), "no", BEES.strip())


@pytest.mark.parametrize("between", ["A line between two rules.", "title: [unclosed"])
def test_what_only_looks_like_front_matter_is_kept(between):
    assert between in document(f"---\n{between}\n\n---\n{BEES}", "a.md").text


@pytest.mark.parametrize(
    ("text", "title"),
    [
        ("# Bees\n\nThey dance.", "Bees"),
        ("Bees\n====\n\nThey dance.", "Bees"),
        ("Bees\n\nThey dance.", "Bees"),
        ("Dear Anne,\n\nThey dance.", "letter"),
        ("They dance, and\nthe others follow.", "letter"),
        ("```\n# a comment\n```\n\nThey dance.", "letter"),
    ],
)
def test_title_is_the_opening_heading_or_else_the_name(text, title):
    assert document(text, "letter.txt").title == title


def test_underlined_headings_are_rewritten_outside_code_only():
    code = "```\n\nx\n---\n```"
    assert document(f"Bees\n---\n\n{code}", "a.md").text == f"## Bees\n\n{code}"


def test_markdown_flattened_to_one_line_gets_its_headings_back():
    found = document(" ".join(BEES.split()), "a.txt")
    headings = [line for line in found.text.split("\n") if line.startswith("#")]
    assert headings == ["# Why bees dance", "## Direction", "## Distance", "## Limits"]
    assert found.text.split() == BEES.split()


@pytest.mark.parametrize("data", [b"", b" \r\n\t", b"\xef\xbb\xbf", " \n".encode("utf-16")])
def test_blank_file_is_empty(data):
    assert refusal(data, "a.txt").code == "empty"


@pytest.mark.parametrize(
    ("text", "lang"),
    [
        ("The bees leave the hive in the morning and are back by night.", "en"),
        ("Les abeilles quittent la ruche le matin et rentrent avant la nuit.", "fr"),
        ("Die Bienen verlassen den Stock am Morgen und sind am Abend wieder da.", "de"),
        ("Las abejas salen de la colmena por la mañana y vuelven con el polen.", "es"),
        ("Пчёлы улетают утром и возвращаются в улей, как только это станет нужно.", "ru"),
        ("ミツバチは夕方に巣へ戻ります。", "ja"),
        ("蜜蜂在傍晚回到蜂巢。", "zh"),
        ("12 15 18", None),
        ("Apis mellifera", None),
    ],
)
def test_language_is_named_only_when_the_text_shows_it(text, lang):
    assert detect(text) == lang
