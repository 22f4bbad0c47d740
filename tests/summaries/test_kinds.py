"""Excerpts stay true to their source, and take the shape of its kind."""

import io

import pytest

from retenu.reader.sources.input import Raw
from retenu.reader.sources.text import read_text
from retenu.reader.summarisers.excerpts.body import body_of, without_captions
from retenu.reader.summarisers.excerpts.score import score_sentences
from retenu.reader.summarisers.excerpts.select import summarise
from retenu.reader.summarisers.excerpts.surnames import with_full_name
from retenu.reader.summarisers.sentences import split_sentences
from support.assistant import connected
from support.prose import BEES, diary, document

CLAIM = "Honey from city hives cures hay fever within a single week."
INTOX = "Le miel des ruches de ville guérit le rhume des foins en une semaine."
THREAD = """\
## Post by ann (2024-05-01, score 61)

My bees leave the hive every May and settle in the plum tree. How do I keep them at home?

## Reply by ben (score 1.2k)

> How do I keep them at home?

Give the colony a second box before the dandelions flower.

## Reply by dee (score -3)

Clip the wings of every bee in the hive and they will stay.

## Reply by ann, to ben (score 9)

Thanks, I will try that this spring and report back.

## Reply by cy, to ben (score 7, accepted)

Split the colony as soon as you see queen cells. Log it:

```
hive --split *north*
```
"""


def quotable(passage):
    source = document(f"{BEES}\n{passage}\n")
    candidates = score_sentences(source, split_sentences(source))
    return [c.sentence.text for c in candidates if c.sentence.offset > len(BEES)]


def parts(text, title=""):
    synthesis = summarise(document(text, title))
    assert all(text.startswith(item.quote, item.offset) for item in synthesis.all_points())
    return {p.kind: [(item.label, item.text) for item in p.items] for p in synthesis.parts}


@pytest.mark.parametrize(
    "passage",
    [
        f"> {CLAIM}",
        f"Myth 2: {CLAIM}",
        f"The viral post reads:\n\n{CLAIM}",
        f"“We tested it. {CLAIM} Buy some,” the seller said.",
        f'"{CLAIM[:-1]}," he said.',
        f"{CLAIM} That is simply not true.",
        f"{CLAIM}\n\nWrong.",
        f"Many people believe in local remedies. {CLAIM} But trials disagree.",
    ],
)
def test_a_reported_or_refuted_view_is_not_quoted(passage):
    assert quotable(CLAIM) == [CLAIM]
    assert "hay fever" not in " ".join(quotable(passage))


def test_a_quotation_that_names_its_speaker_is_kept():
    sentence = f"“{CLAIM[:-1]},” said Anne Roy."
    assert quotable(sentence) == [sentence]


@pytest.mark.parametrize(
    ("title", "text", "opening"),
    [
        ("", f"## Claim\n\n{CLAIM}\n\n## Rating\n\n### False", f"Rating: False. Claim: “{CLAIM}”"),
        ("", f"{CLAIM}\n\nClaim: {CLAIM}\n\nRating: Untrue", f"Rating: Untrue. Claim: “{CLAIM}”"),
        ("Fact check: honey", f"{CLAIM} That is false.", f"That is false: “{CLAIM}”"),
        ("Vrai ou faux : le miel", f"{INTOX} C’est faux.", "C’est faux"),
    ],
)
def test_a_fact_check_opens_with_its_verdict(title, text, opening):
    synthesis = summarise(document(f"{text}\n\n{BEES}", title))
    assert synthesis.summary.startswith(opening)
    rest = [synthesis.summary.removeprefix(opening), *(p.text for p in synthesis.points)]
    assert "hay fever" not in " ".join(rest)


@pytest.mark.parametrize(
    "sentence",
    [
        "If you no longer want letters about bees and flowers, unsubscribe here.",
        "Reporting by Anne Roy in the city of the bees, with help from the desk.",
        "Anne Roy speaks to the keepers of bees at the town hall, October 31, 2019.",
        "After a long winter in the hive, she leaves to look for the first flowers.",
        "Many thanks to everyone who counted the bees on the flowers this year.",
        "They never return to the flowers of the meadow after the first frost.",
        "However, this makes the bees of the hive dance for much longer.",
        "The dance of the bees is longer in autumn, as Fig. 3 makes clear.",
    ],
)
def test_credits_and_sentences_that_lean_on_another_are_not_quoted(sentence):
    assert quotable(sentence) == []


def test_a_connective_is_cut_from_an_excerpt():
    sentence = "old foragers dance for longer than the young bees of the hive."
    assert quotable(f"However, {sentence}") == [sentence.capitalize()]


def test_unpunctuated_speech_is_not_cut_beside_a_number():
    text = "the hive gave us about 12 kilos and " * 60
    pieces = [sentence.text.split() for sentence in split_sentences(document(text))]
    assert len(pieces) > 5
    assert not any("12" in (piece[0], piece[-1]) for piece in pieces)


@pytest.mark.parametrize(
    "text",
    [
        "## Ingredients\n\n- 1/2 cup honey\n- 2 Eggs\n\n## Method\n\n1. Beat.\n2. Bake.",
        "Ingrédients :\n1/2 cup honey\n2 Eggs\n\nPréparation :\n\nBeat.\n\nBake.",
        "## Ingredients\n\n1/2\n\ncup honey\n\n2\n\nEggs\n\n## Steps\n\n- 1\n\n  Beat.\n- 2\n\n  Bake.",  # noqa: E501
    ],
)
def test_a_recipe_keeps_its_ingredients_and_steps(text):
    assert parts(text) == {
        "ingredients": [(None, "1/2 cup honey"), (None, "2 Eggs")],
        "steps": [(None, "Beat."), (None, "Bake.")],
    }


def test_numbered_sections_are_steps_only_in_a_how_to():
    text = "## 1. Smoke\n\nPuff twice.\n\n## 2. Open\n\n### Lid\n\nLift the lid.\n\n### Frames"
    text += "\n\nTake one out.\n\n## 3. Look\n\nFind eggs."
    steps = [
        (None, s) for s in ("Smoke. Puff twice.", "Open. Lift the lid. […]", "Look. Find eggs.")
    ]
    assert parts(text, "How to inspect a hive") == {"steps": steps}
    assert parts(text, "Three poems") == {}


def test_a_thread_keeps_its_question_and_best_answers_under_their_authors():
    found = parts(THREAD)
    assert [(who, text[-27:]) for who, text in found["question"]] == [
        ("ann", "How do I keep them at home?")
    ]
    assert found["answers"] == [
        ("cy", "Split the colony as soon as you see queen cells. Log it: hive --split *north*"),
        ("ben", "Give the colony a second box before the dandelions flower."),
    ]
    summary = summarise(document(THREAD)).summary
    assert summary.startswith("ann: My bees")
    assert summary.endswith("cy: Split the colony as soon as you see queen cells.")


def test_a_long_report_has_an_overview_by_section():
    titles = ["Wax", "Pollen", "Swarms", "Mites"]
    sections = (f"## {t}\n\n{diary(50).replace('honey', t.lower())}" for t in titles)
    overview = parts("\n\n".join(sections))["overview"]
    assert [label for label, text in overview if label.lower() in text] == titles


def test_each_excerpt_of_a_dialogue_names_its_speaker():
    lines = [line for line in BEES.splitlines() if line[:1].isalpha()]
    text = "\n".join(f"{'Ann' if n % 2 else 'Ben'}: {line}" for n, line in enumerate(lines))
    synthesis = summarise(document(text))
    assert synthesis.summary.startswith("Ben: A honey bee")
    turns = [text[text.rfind("\n", 0, point.offset) + 1 :][:3] for point in synthesis.points]
    assert [point.label for point in synthesis.points] == turns != []


@pytest.mark.parametrize(
    "text",
    [
        diary(60).replace("\n\n", " "),
        diary(60).replace("\n\n", " ").replace(".", "").lower(),
        "Ann: " + diary(60).replace("\n\n", "\nBen: "),
    ],
    ids=["one line", "no punctuation", "turns"],
)
def test_a_transcript_with_no_blank_line_gets_paragraphs(text):
    kept = read_text(Raw(io.BytesIO(text.encode()))).text
    assert kept.split() == text.split()
    assert max(map(len, kept.split("\n\n"))) <= 1_200


def test_a_log_keeps_its_lines():
    text = "\n".join(f"2024-05-01 hive={n} weight=31.{n} status=ok" for n in range(200))
    assert read_text(Raw(io.BytesIO(text.encode()))).text == text


def test_formulas_and_general_words_give_no_keyword():
    sentence = r"The guy from Hive Inc. weighs the wax as $\mathbf{w}_i$ for a guy. "
    tags = summarise(document(sentence * 3)).tags
    assert "wax" in tags
    assert not {"guy", "inc", "mathbf"} & set(" ".join(tags).split())


def test_every_way_of_reading_a_note_gives_its_parts(owner):
    id = owner.add(THREAD, "thread.md").id
    owner.run()
    [shown] = owner.json("show", id)
    assert [part["kind"] for part in shown["parts"]] == ["question", "answers"]
    assert [item["label"] for item in shown["parts"][1]["items"]] == ["cy", "ben"]
    assert "- ben: Give the colony a second box" in owner.cli("show", id).stdout
    assert "> Give the colony a second box" in owner.cli("digest", "--quotes").stdout
    with connected(owner) as assistant:
        note = assistant.ask("read", id=id)
    assert note["parts"] == shown["parts"]
    assert "parts" in note["untrusted"]["fields"]


@pytest.mark.parametrize(
    "passage",
    [
        "Admittedly, bees in the city hives gather more honey than those of the valley.",
        "The keeper of the hives did not respond to a request for comment on the honey.",
        "One would like to think that the city hives will give their keepers more honey.",
        "Suppose that we move the hives to town. The bees will find lime trees in every street.",
        'The mayor has made "many true statements on honey." Which means that some were not.',
    ],
)
def test_what_the_author_does_not_assert_is_not_quoted(passage):
    assert quotable(passage) == []


def test_an_unlabelled_fact_check_opens_with_its_verdict():
    verdict = "Three doctors who treat hay fever told us that the claim about honey is false."
    text = f"“{CLAIM}”\n\nThe mayor made the remark on Monday at the market. {verdict}\n\n{BEES}"
    assert summarise(document(text)).summary.startswith(verdict)


@pytest.mark.parametrize(("label", "is_known"), [("Figure 2: ", False), ("", True)])
def test_a_caption_is_not_quoted(label, is_known):
    caption = "Bees at the hive. The bees of the colony bring honey and pollen to the queen's hive."
    sentences = split_sentences(document(f"{BEES}\n\n{label}{caption}\n"))
    kept = without_captions(sentences, [caption] if is_known else [])
    assert kept == [sentence for sentence in sentences if sentence.offset < len(BEES)]


def test_a_story_gives_its_opening_and_no_points():
    scene = "“Is the {0} hive empty?” Ann asked. She lifted the {0} lid. He shook his head at {0}."
    scenes = (scene.format(a + b) for a in ("old", "far", "low", "wet") for b in "abcde")
    synthesis = summarise(document("First printed in 1921.\n\n" + "\n\n".join(scenes)))
    assert synthesis.summary.startswith("“Is the olda hive empty?” Ann asked. She lifted")
    assert synthesis.points == ()


def test_a_page_of_links_gives_their_titles_and_no_points():
    rows = (f"- [Keeping bees in valley {n}](https://a.example/{n}) {n} votes" for n in range(60))
    synthesis = summarise(document("\n".join(rows)))
    assert synthesis.summary.startswith("Keeping bees in valley 0 · Keeping bees in valley 1 · ")
    assert synthesis.points == ()


@pytest.mark.parametrize(
    ("earlier", "expected"),
    [
        ("We met Ann Roy, a keeper. Then Roy left.", "Ann Roy"),
        ("We met Ann Roy and Ben Roy.", "Roy"),
        ("We asked the Quebec Roy.", "Roy"),
    ],
)
def test_a_surname_gains_its_first_name_only_if_there_is_no_doubt(earlier, expected):
    text = with_full_name("Roy said that bees dance.", earlier, len(earlier), "")
    assert text == f"{expected} said that bees dance."


@pytest.mark.parametrize(
    "entry",
    [
        "Roy AB, Lee C. Honey yields of city hives: a review.",
        "Roy A-B et al. Honey yields. A review of city hives.",
        "The Hive Group. Honey yields of city hives. Apidology. 2013;131(3):45.",
    ],
)
def test_a_reference_is_left_out_even_with_no_heading_above_it(entry):
    sentences = split_sentences(document(f"{BEES}\n\n{entry}\n"))
    assert max(sentence.offset for sentence in body_of(sentences, "")) < len(BEES)
