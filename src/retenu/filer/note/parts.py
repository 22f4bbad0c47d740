"""The Markdown of the parts that fit one kind of source: a recipe, a thread or a long report."""

import itertools
from collections.abc import Callable, Iterator, Sequence

from retenu.filer.note.sections import Places
from retenu.spool.card import Part, PartKind, Point
from retenu.text.escape import escape_markdown
from retenu.text.markdown import plain

_Items = Sequence[Point]


def section(part: Part, places: Places) -> str:
    heading = getattr(places.words, part.kind)
    return f"## {heading}\n" + "\n\n".join(_LAYOUTS[part.kind](part.items, places))


def _ingredients(items: _Items, places: Places) -> Iterator[str]:
    """One locator serves the whole list."""
    for title, group in _groups(items):
        yield title + "\n".join(f"- {_text(item)}" for item in group)
    yield f"({places.of(items[0], under_its_title=True)})"


def _steps(items: _Items, places: Places) -> Iterator[str]:
    for title, group in _groups(items):
        yield title + "\n".join(
            f"{number}. {_text(item)} ({places.of(item, under_its_title=True)})"
            for number, item in enumerate(group, 1)
        )


def _labelled_list(items: _Items, places: Places) -> Iterator[str]:
    yield "\n".join(f"- {line}" for line in _by_label(items, places))


def _by_label(items: _Items, places: Places) -> Iterator[str]:
    """Each item after its author or its section's title."""
    for item in items:
        label = escape_markdown(item.label or "")
        start = f"**{label}**{places.words.colon} " if label else ""
        yield f"{start}{_text(item)} ({places.of(item, under_its_title=bool(label))})"


def _groups(items: _Items) -> Iterator[tuple[str, Iterator[Point]]]:
    """Runs of items under one title, such as "For the sauce". A lone run needs no title."""
    has_several = len({item.label for item in items}) > 1
    for label, group in itertools.groupby(items, lambda item: escape_markdown(item.label or "")):
        yield f"**{label}**\n" if label and has_several else "", group


def _text(item: Point) -> str:
    return escape_markdown(item.text or plain(item.quote))


_LAYOUTS: dict[PartKind, Callable[[_Items, Places], Iterator[str]]] = {
    "ingredients": _ingredients,
    "steps": _steps,
    "question": _by_label,
    "answers": _labelled_list,
    "overview": _labelled_list,
}
