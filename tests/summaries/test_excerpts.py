"""What the summariser that needs no model chooses."""

import io

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from retenu.reader.sources.input import Raw
from retenu.reader.sources.text import read_text
from retenu.reader.summarisers.excerpts.select import summarise
from retenu.spool.card import Synthesis
from support.prose import BEES, diary, document

RUCHER = """\
# Mon rucher en ville

Je garde deux ruches sur un toit depuis trois ans. Les voisins ne s'en sont jamais plaints.

## Le principe : ouvrir la ruche le moins possible

Chaque visite refroidit le couvain et dérange la colonie pendant deux jours. \
Une balance sous la ruche dit presque tout ce que je veux savoir de la colonie.

## Mes règles

**Peser avant d'ouvrir.** Une ruche qui prend du poids n'a pas besoin de moi. Cela suffit souvent.

**Laisser le miel d'automne.** La colonie passe l'hiver sur ses propres réserves.

**Noter chaque visite.** Un carnet évite de refaire la même erreur au printemps suivant.
"""

CAPTIONS = (
    "so today i want to talk about how bees find flowers and why the dance matters to the hive "
    "when a bee comes back she walks on the comb and the other bees follow her in the dark now "
    "the angle of the dance tells them where the flowers are compared to the sun and if the sun "
    "moves she turns the dance a little okay the length of the run tells them how far to fly "
    "because a long run means the flowers are far away but many bees never follow a dance at all "
    "they go back to the flowers they know then in autumn when food is scarce the dance matters "
    "most and we measured that hives with dancers gain more weight than hives without them so "
    "if you keep bees in a city you can read the dance yourself with a glass hive and a watch "
    "and you will learn which parks and gardens feed your bees through the whole summer"
)


def shown(synthesis: Synthesis) -> str:
    return " ".join([synthesis.summary, *(point.text for point in synthesis.points)])


def test_a_note_has_a_summary_points_and_tags_in_plain_words() -> None:
    synthesis = summarise(document(BEES, "Why bees dance"))
    assert (synthesis.method, synthesis.lang) == ("excerpts", "en")
    assert synthesis.summary.startswith("A honey bee that has found flowers dances")
    assert 3 <= len(synthesis.points) <= 8
    assert not any(point.text in synthesis.summary for point in synthesis.points)
    assert not set("*#[]") & set(shown(synthesis))
    assert {"bees", "dance"} <= set(synthesis.tags)


@pytest.mark.parametrize("text", ["Ask Anne about the **second** hive.", "Milk\n\nEggs\n\nHoney"])
def test_a_very_short_source_is_kept_whole_and_not_padded(text: str) -> None:
    synthesis = summarise(document(text))
    assert (synthesis.method, synthesis.points) == ("whole", ())
    assert synthesis.summary.split() == text.replace("*", "").split()


def test_a_short_table_or_list_keeps_its_lines() -> None:
    wrapped = "Both hives were weighed on the old scale in the shed, after\nthe rain."
    text = f"{wrapped}\n\n| hive | kilos |\n| --- | --- |\n| north | 31 |\n\n1. feed\n2. close"
    lines = [wrapped.replace("\n", " "), "hive | kilos", "north | 31", "1. feed", "2. close"]
    assert summarise(document(text)).summary.splitlines() == lines


def test_a_claim_that_the_author_refutes_is_not_given_as_theirs() -> None:
    claim = "The dance of the bees tells the hive nothing about flowers or food."
    assert claim not in shown(summarise(document(f"## Claim\n\n{claim}\n\n{BEES}")))


def test_the_authors_own_summing_up_is_in_the_summary() -> None:
    verdict = "In sum, the dance is a help to the hive and no more than a help to it."
    assert verdict in summarise(document(f"{BEES}\n{verdict}")).summary


def test_a_list_of_authors_gives_no_tag() -> None:
    byline = "Anne Roy, Paul Roy, Marie Roy, Jean Petit"
    assert "roy" not in " ".join(summarise(document(f"{byline}\n\n{BEES}")).tags)


def test_points_cover_a_long_source_from_end_to_end() -> None:
    topics = ["wax", "pollen", "swarms", "queens", "mites", "winter", "nectar", "drones"]
    text = "\n\n".join(
        f"The {who} wrote about {topic} and {topic}craft in the {what} of the {topic}house."
        for topic in topics
        for who in ("keeper", "farmer", "teacher", "mayor")
        for what in ("diary", "ledger", "almanac")
    )
    offsets = [point.offset for point in summarise(document(text)).points]
    assert {4 * offset // len(text) for offset in offsets} == {0, 1, 2, 3}


def test_a_sentence_that_leans_on_the_one_before_is_passed_over() -> None:
    assert "It changes slowly" not in shown(summarise(document(BEES)))


def test_the_authors_thesis_and_bold_lead_ins_are_kept() -> None:
    synthesis = summarise(document(RUCHER, "Mon rucher en ville"))
    assert synthesis.lang == "fr"
    assert "Le principe : ouvrir la ruche le moins possible." in synthesis.summary
    texts = [point.text for point in synthesis.points]
    assert "Peser avant d'ouvrir. Une ruche qui prend du poids n'a pas besoin de moi." in texts
    assert sum(text.startswith(("Peser", "Laisser", "Noter")) for text in texts) == 3


def test_an_abstract_gives_the_summary() -> None:
    abstract = "Foragers with a dance bring home a third more nectar than those without one."
    assert abstract in summarise(document(f"{BEES}\n## Abstract\n\n{abstract}")).summary


def test_references_code_and_boilerplate_are_left_out() -> None:
    text = (
        f"{BEES}\nSubscribe to our newsletter about bees, flowers, food and the dance.\n\n"
        "```\nThe bees dance to the flowers for food in this listing.\n```\n\n"
        "## References\n\nThe dance of the bees gives the direction of flowers and food, by Roy."
    )
    words = shown(summarise(document(text)))
    assert [word for word in ("newsletter", "listing", "Roy") if word in words] == []


def test_unpunctuated_captions_give_short_excerpts_cut_between_clauses() -> None:
    synthesis = summarise(document(CAPTIONS))
    assert synthesis.method == "excerpts"
    assert synthesis.summary.startswith("so today i want to talk about how bees find flowers")
    assert len(synthesis.points) >= 3
    assert all(len(point.text) <= 260 for point in synthesis.points)
    assert not any(point.text.endswith((" the", " a", " and", " to")) for point in synthesis.points)


def test_the_summary_of_speech_drops_its_fillers() -> None:
    synthesis = summarise(document(BEES.replace("has found", "has uh found")))
    assert "A honey bee that has found flowers" in synthesis.summary


def test_a_tag_is_the_phrase_or_the_name_that_a_word_stands_in() -> None:
    text = (
        "The keeper Anne Roy sells royal jelly. Roy says that royal jelly keeps for a year. "
        "The price of royal jelly has doubled, and Roy is glad."
    )
    assert set(summarise(document(text)).tags[:2]) == {"royal jelly", "anne roy"}


@pytest.mark.parametrize(
    "text",
    ["word " * 5_000, "x" * 20_000, "| a | b |\n" * 900, "The same again. " * 900, diary(300)],
    ids=["one word", "no space", "table", "one sentence", "near repeats"],
)
def test_a_long_source_with_no_shape_gives_its_opening_and_no_points(text: str) -> None:
    synthesis = summarise(document(text))
    assert synthesis.summary[:5] == text.lstrip("| ")[:5]
    assert len(synthesis.summary) < 600
    assert synthesis.points == ()


_PIECES = [
    *"\n#>-|*_\\[]()!.?…:«»。蜂\0\x1c\ufdd0İ",
    *["\n\n", "## ", "1. ", "```", "**"],
    *[" ", "  \t", "Abstract: ", "References", "Anne: ", "um ", "[a](b)", "![](x)", "<p>", "de "],
    *["\n## Ingredients\n", "\n## Step 1\n", "\n- ", "\n## Claim\n", "\nRating: ", "But ", '"'],
    *["\n## Post by a\n", "\n## Reply by b (score 1.2k)\n", "That is false. ", "\nSteps\n"],
    *["The bees dance in the hive. ", "**Two words.** ", "le miel de la ruche " * 20],
    f"[a link](https://example.org/{'x' * 1_900})",
]


@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(
    st.lists(st.sampled_from(_PIECES) | st.text(max_size=8), max_size=60).map("".join),
    st.sampled_from([1, 9]),
    st.sampled_from([None, "en", "fr", "zh"]),
)
@example("", 1, None)
def test_any_text_gives_a_synthesis_with_verbatim_quotes(
    piece: str, times: int, lang: str | None
) -> None:
    text = piece * times
    synthesis = summarise(document(text, piece[:30], lang))
    assert all(text.startswith(point.quote, point.offset) for point in synthesis.all_points())
    assert synthesis.summary or not text.strip()
    assert synthesis.method == "excerpts" or not synthesis.all_points()


def test_an_essay_pasted_as_one_line_keeps_its_thesis_and_its_rules() -> None:
    words = shown(summarise(read_text(Raw(io.BytesIO(" ".join(RUCHER.split()).encode())))))
    wanted = ["le moins possible.", "Peser avant", "Laisser le miel", "Noter chaque visite"]
    assert [phrase for phrase in wanted if phrase not in words] == []
    assert "#" not in words
