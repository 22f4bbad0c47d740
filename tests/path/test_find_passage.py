"""A selection is found in the kept text, whatever a browser or a PDF viewer made of it."""

import pytest

from retenu.text.find_passage import find_passage


def found(text, selection):
    span = find_passage(text, selection)
    return span and text[span.start : span.end]


@pytest.mark.parametrize(
    ("kept", "selection"),
    [
        ("Bees dance\nat dawn.", "  Bees\u00a0dance at\r\n dawn"),
        ("Bees **dance** at `dawn`.", "Bees dance at dawn."),
        ("Bees [dance](https://example.org/a_(b)) at dawn.", "Bees dance at dawn."),
        ("Bees dance[^1] at ![a hive](h.png) dawn.", "Bees dance[1] at dawn."),
        ("“The bee’s dance” — at dawn…", '"The bee\'s dance" - at dawn...'),
        ("Une œuvre « d’été\u202f», dit-il.", 'Une oeuvre "d\'e\u0301te\u0301", dit-il.'),
        ("An efficient, well-known flight.", "An eﬃ-\ncient, well\u00adknown ﬂight."),
        ("An effort is difficult.", "An e↵ort is di\ufffecult."),
        ("An effi-\ncient flight.", "an efficient FLIGHT"),
        ("First step.\n2. Second step.", "First step. Second step."),
        ("First step.\n- Second\\_step.", "First step.\n• Second_step."),
        ("Hive | Bees |\n|---|---|\n| north | 3.5", "Hive\tBees\nnorth\t3.5"),
        ("Die Straße ist naß.", "DIE STRASSE IST NASS"),
        ("蜜蜂在黎明跳舞。", "蜜蜂在 黎明跳舞"),
    ],
)
def test_it_is_the_kept_text_that_is_returned(kept, selection):
    assert found(f"Before this.\n\n{kept}\n\nAfter that.", selection) == kept


@pytest.mark.parametrize(
    "selection",
    ["", " … ", "Bees sing at dawn", "cat", "costs 35", "costs 3", "x = y", "example.org"],
)
def test_what_is_not_there_is_not_found(selection):
    text = "Bees dance at dawn. [Education](https://example.org) costs 3.5, and x < y."
    assert found(text, selection) is None


def test_a_cut_word_or_link_is_made_whole():
    text = "Some foragers dance at dawn on [the upper comb](https://example.org) daily."
    assert found(text, "agers dance at dawn on the upp") == text[5:-7]


def test_whole_words_win_over_an_earlier_part_of_a_word():
    assert find_passage("Education of a cat", "cat") == (15, 18)
