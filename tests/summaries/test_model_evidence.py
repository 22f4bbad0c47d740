"""Code finds the quote for each of a model's points, and the points cover the whole source."""

import pytest

from retenu.reader.summarisers.llm.summarise import PROVIDERS, Model, summarise
from support.model import SUMMARY, Request, Say, model_server
from support.prose import BEES, diary, document

ANGLE = "The angle of the dance gives the direction of the food, measured from the sun."
SECOND = "One second of waggling stands for about 1,000 metres of flight."
IGNORE = "Many bees ignore the dance and return to flowers that they already know."


def run(answer, text=BEES, language=None, provider="ollama"):
    with model_server(default=answer) as server:
        model = Model(provider, server.url, "small", None, language, 8192)
        return summarise(document(text), model), server.requests


def saying(*points):
    return Say({"summary": SUMMARY, "points": list(points)})


@pytest.mark.parametrize("number", [1, 2, 4, 5, 6, 13, 999, None])
def test_the_quote_supports_the_point_whatever_number_is_cited(number):
    point = {"text": "The dance's angle to the sun shows which direction food lies in."}
    synthesis, _ = run(saying(point | {"sentence": number}))
    assert [(p.quote, p.unsupported) for p in synthesis.points] == [(ANGLE, False)]


def test_a_point_drawn_from_two_sentences_quotes_both():
    text = "The waggle run's length gives the distance: a second stands for 1,000 metres."
    [point] = run(saying({"text": text, "sentence": 9}))[0].points
    assert point.quote.startswith("The length of the **waggle run**")
    assert point.quote.endswith(SECOND)
    assert BEES.startswith(point.quote, point.offset)


def test_an_invented_point_is_dropped_although_its_number_and_its_quote_are_real():
    invented = {"text": "Pesticides harm the memory of bees.", "sentence": 5, "quote": ANGLE}
    synthesis, _ = run(saying(invented, {"text": "Many bees ignore the dance.", "sentence": 5}))
    assert ([p.quote for p in synthesis.points], synthesis.dropped_points) == ([IGNORE], 1)


@pytest.mark.parametrize(
    ("point", "quote"),
    [
        ({"text": "Une seconde vaut environ 1 000 mètres de vol."}, SECOND),
        ({"text": "L'angle de la danse donne la direction de la nourriture."}, ANGLE),
        (
            {"text": "Beaucoup vont où elles veulent.", "quote": "return to flowers they know"},
            IGNORE,
        ),
        ({"text": "许多蜜蜂不理会舞蹈。", "quote": "Many bees ignore the dance"}, IGNORE),
    ],
)
def test_a_translated_point_is_placed_by_figures_cognates_or_copied_words(point, quote):
    synthesis, [request] = run(saying(point | {"sentence": 2}), language="fr")
    assert [(p.quote, p.unsupported) for p in synthesis.points] == [(quote, False)]
    asked = request.body["format"]["properties"]["points"]["items"]["properties"]
    assert list(asked) == ["quote", "text", "sentence"]


def test_a_translated_point_with_only_a_number_is_marked():
    point = {"text": "Beaucoup vont où elles veulent.", "sentence": 2, "quote": None}
    assert [p.unsupported for p in run(saying(point), language="fr")[0].points] == [True]


def test_a_lead_sentence_set_as_a_heading_can_be_quoted():
    lead = "Hives in towns now yield more honey than hives on farms."
    point = {"text": "Town hives yield more than farm hives.", "sentence": 3}
    synthesis, _ = run(saying(point), f"## {lead}\n\n{BEES}")
    assert [(p.quote, p.unsupported) for p in synthesis.points] == [(lead, False)]


def test_a_script_with_no_spaces_is_compared_too():
    text = "蜜蜂用舞蹈告诉同伴食物的位置。舞蹈的角度表示食物的方向。摆动的时间表示花朵的距离。"
    text += "".join(f"第{day}天养蜂人打开蜂箱称量了蜂蜜的重量并且写下记录。" for day in range(20))
    [point] = run(saying({"text": "摆动时间表示距离", "sentence": 1}), text)[0].points
    assert (point.quote, point.unsupported) == ("摆动的时间表示花朵的距离。", False)


@pytest.mark.parametrize(
    ("text", "is_kept"),
    [
        ("Honey cures malaria in three days.", False),
        ("Posts claim that honey cures malaria in three days.", True),
        ("That honey cures malaria in three days is false.", True),
    ],
)
def test_a_claim_that_the_author_only_examines_is_not_given_as_a_fact(text, is_kept):
    source = f"## Claim\n\nHoney cures malaria in three days.\n\n## Rating\n\nFalse\n\n{BEES}"
    synthesis, _ = run(saying({"text": text, "sentence": 2}, {"text": ANGLE}), source)
    assert [point.text for point in synthesis.points] == [text] * is_kept + [ANGLE]


def test_a_recipe_keeps_its_ingredients_and_steps():
    recipe = (
        "\n## Ingredients\n\n- 200 g flour\n- 3 eggs\n- 100 g honey\n\n## Steps\n\n"
        "1. Beat the eggs with the honey.\n2. Fold in the flour.\n3. Bake for 30 minutes.\n"
    )
    synthesis, _ = run(Say(), BEES + recipe)
    sizes = [(part.kind, len(part.items)) for part in synthesis.parts]
    assert (synthesis.method, sizes) == ("model", [("ingredients", 3), ("steps", 3)])


def thirds_of(synthesis, text):
    return [3 * point.offset // len(text) for point in synthesis.points]


def test_one_request_asks_for_points_from_each_third():
    def follow_the_schema(request: Request):
        reply = {"summary": SUMMARY}
        for name in ("beginning", "middle", "end"):
            point = request.body["format"]["properties"][name]["items"]
            numbers = point["properties"]["sentence"]["enum"][:3]
            reply[name] = [{"text": request.sentences[n], "sentence": n} for n in numbers]
        return Say(reply)

    synthesis, requests = run(follow_the_schema, diary(60))
    assert (thirds_of(synthesis, diary(60)), len(requests)) == ([0, 0, 0, 1, 1, 1, 2, 2], 1)


@pytest.mark.parametrize("provider", PROVIDERS)
def test_a_model_that_keeps_to_the_opening_is_asked_about_the_thirds_it_missed(provider):
    def opening(request: Request):
        points = [{"text": request.sentences[n], "sentence": n} for n in range(1, 9)]
        return Say({"summary": f"{len(request.sentences)} sentences.", "points": points})

    synthesis, requests = run(opening, diary(60), provider=provider)
    assert thirds_of(synthesis, diary(60)) == [0, 0, 0, 1, 1, 1, 2, 2]
    assert sum(len(request.sentences) for request in requests) <= 100
    assert synthesis.summary == "60 sentences."
