"""Writes schema.org's Recipe, HowTo, FAQPage and ClaimReview as sections of HTML."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from retenu.reader.sources.web.embedded.scripts import Json, as_list, has_type, objects, string
from retenu.reader.sources.web.fragments import as_html

TYPES = ("Recipe", "HowTo", "FAQPage", "ClaimReview")


class Section(NamedTuple):
    """It is added to the text if the page does not show one of its `parts`."""

    markup: str
    parts: list[str]


def sections(thing: Json) -> Iterator[Section]:
    if has_type(thing, "Recipe"):
        ingredients = thing.get("recipeIngredient") or thing.get("ingredients")
        servings = string(thing.get("recipeYield"), "value")
        yield from _list(
            "Ingredients", "ul", _items(ingredients), servings and f"Yield: {servings}"
        )
        yield from _steps(thing.get("recipeInstructions"))
    if has_type(thing, "HowTo"):
        yield from _list("Supplies", "ul", _items(thing.get("supply")))
        yield from _list("Tools", "ul", _items(thing.get("tool")))
        yield from _steps(thing.get("step") or thing.get("steps"))
    if has_type(thing, "FAQPage"):
        for question in objects(thing.get("mainEntity")):
            if answer := as_html(string(question.get("acceptedAnswer"), "text")):
                yield Section(_heading(string(question, "name", "text")) + answer, [answer])
    if has_type(thing, "ClaimReview") and (claim := string(thing, "claimReviewed")):
        claimant = string(next(iter(objects(thing.get("itemReviewed"))), {}).get("author"), "name")
        rating = string(thing.get("reviewRating"), "alternateName", "name")
        lines = {"Claim": claim, "Claimed by": claimant, "Rating": rating}
        markup = "".join(as_html(f"{label}: {text}") for label, text in lines.items() if text)
        yield Section(markup, [claim, rating])


def _steps(value: Any) -> Iterator[Section]:
    steps = as_list(value)
    groups = [step for step in objects(steps) if has_type(step, "HowToSection")]
    loose = [
        step for step in steps if not (objects(step) and has_type(objects(step)[0], "HowToSection"))
    ]
    if isinstance(value, str):  # one text, with its own numbers if it has any
        yield Section(_heading("Steps") + as_html(value), [value])
    else:
        yield from _list("Steps", "ol", list(filter(None, map(_step, loose))))
    for group in groups:
        texts = filter(None, map(_step, as_list(group.get("itemListElement"))))
        yield from _list(string(group, "name") or "Steps", "ol", list(texts))


def _step(step: Any) -> str:
    directions = _items(step.get("itemListElement")) if isinstance(step, dict) else []
    return string(step, "text") or " ".join(directions) or string(step, "description", "name")


def _items(value: Any) -> list[str]:
    items = []
    for item in as_list(value):
        amount = item.get("requiredQuantity", item) if isinstance(item, dict) else None
        unit = string(amount, "unitText", "unitCode") if isinstance(amount, dict) else ""
        words = (string(amount, "value"), unit, string(item, "text", "name"))
        items.append(" ".join(filter(None, words)))
    return list(filter(None, items))


def _list(title: str, tag: str, items: list[str], lead: str = "") -> Iterator[Section]:
    if items:
        markup = "".join(f"<li>{as_html(item)}</li>" for item in items)
        yield Section(f"{_heading(title)}{as_html(lead)}<{tag}>{markup}</{tag}>", [markup])


def _heading(title: str) -> str:
    return f"<h2>{as_html(title).removeprefix('<p>').removesuffix('</p>')}</h2>"
