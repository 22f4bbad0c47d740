"""The types that say how a value is written in a note. A plain string is text, and is escaped."""

from datetime import date


class Markdown(str):
    """Markdown that the filer composed, in which every outside word is already escaped."""


class Address(str):
    """A web address that the owner gave, or a card's `Address`. It is written as a link."""


class Yaml(str):
    """What the owner wrote without quotes in a template's properties, such as `false` or `3`."""


Scalar = str | int | float | date
Value = Scalar | list[Scalar] | None  # of a property; one that is None is left out
