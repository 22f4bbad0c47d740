"""Exponents, formulas, footnotes and struck-out text keep their meaning after the reading."""

import pytest

from retenu.filer.duplicates.revisions import changes
from retenu.owner.recall.tokenise import words
from retenu.reader.summarisers.llm.unsourced_numbers import numbers_in, source_numbers
from retenu.reader.summarisers.sentences import split_sentences
from retenu.spool.card import Document
from retenu.text.markdown import plain


@pytest.mark.parametrize(
    ("markdown", "shown"),
    [
        ("It rose to 12[^3] in May.[^note]", "It rose to 12 in May."),
        ("[^3]: Counted twice.", "Counted twice."),
        ("It costs ~~€40~~ **€25**.", "It costs ~~€40~~ €25."),
        (r"Let $\{a\}_1 *b* \{c\}_2$ be *small*.", r"Let $\{a\}_1 *b* \{c\}_2$ be small."),
        ("From $5 for *one* to $10.", "From $5 for one to $10."),
        ("Pay $5 [here](https://a.example/?a=1), in US$.", "Pay $5 here, in US$."),
        ("(a+b)_(i) and (c+d)_(j)", "(a+b)_(i) and (c+d)_(j)"),
    ],
)
def test_plain_text_keeps_the_marks_that_have_a_meaning(markdown, shown):
    assert plain(markdown) == shown


def test_sentences_end_after_a_footnote_mark_and_never_inside_a_deletion_or_formula():
    text = (
        "Bees dance.[^1] They count ~~to ten. They sing. They read~~ to four. "
        "So $n! Q = 1$ holds.\n\n$$E = mc^2$$\n\n[^1]: As was seen in 1927."
    )
    assert [each.text for each in split_sentences(Document(kind="page", text=text))] == [
        "Bees dance.",
        "They count ~~to ten. They sing. They read~~ to four.",
        "So $n! Q = 1$ holds.",
    ]


def test_a_power_is_not_the_number_that_its_digits_spell():
    assert "106" not in words("10⁶ cells")
    assert words("H₂O") == words("H2O")
    assert numbers_in("10^6") <= source_numbers("10⁶ cells")
    assert not numbers_in("106") <= source_numbers("10⁶ cells")


def test_striking_a_sentence_out_is_a_change_unless_the_page_had_it_already():
    before, after = (
        "The well is dry. It is safe to drink.",
        "The well is dry. ~~It is safe~~ to drink.",
    )
    assert changes(before, after, lambda: f"<p>{before}</p>")
    assert not changes(before, after, lambda: "The well is dry. <s>It is safe</s> to drink.")
