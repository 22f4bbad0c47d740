"""Small texts to summarise."""

from retenu.spool.card import Document

BEES = """\
# Why bees dance

A honey bee that has found flowers dances to tell the hive where the food is. \
The dance takes place in the dark, on the upright face of the comb.

## Direction

The angle of the dance gives the direction of the food, measured from the sun. \
It changes slowly through the day. Bees correct the angle for the time spent inside the hive.

## Distance

The length of the **waggle run** gives the distance to the flowers. \
One second of waggling stands for about 1,000 metres of flight. \
A [tired forager](https://example.org/foragers) dances for fewer rounds.

## Limits

Many bees ignore the dance and return to flowers that they already know. \
Colonies gain most from the dance where food is scarce and scattered.
"""


def document(text: str, title: str = "", lang: str | None = None) -> Document:
    return Document(kind="document", text=text, title=title, lang=lang)


def diary(days: int) -> str:
    """As long as wanted, with no two sentences alike."""
    return "\n\n".join(
        f"On day {day} the keeper opened the hive and weighed the honey that the bees had stored."
        for day in range(1, days + 1)
    )
