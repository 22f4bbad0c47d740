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
    has_groups = len({item.label for item in items}) > 1  # such as "For the sauce"
    for label, group in _by_label(items):
        title = f"**{label}**\n" if label and has_groups else ""
        yield title + "\n".join(f"- {_text(item)}" for item in group)
    yield f"({places.of(items[0], under_its_title=True)})"


def _steps(items: _Items, places: Places) -> Iterator[str]:
    """The numbers run on through the list. A step's title is shown where it changes."""
    lines: list[str] = []
    for label, group in _by_label(items):
        for position, item in enumerate(group):
            start = _bold(label, places) if position == 0 else ""
            place = places.of(item, under_its_title=True)
            lines.append(f"{len(lines) + 1}. {start}{_text(item)} ({place})")
    yield "\n".join(lines)


def _labelled_list(items: _Items, places: Places) -> Iterator[str]:
    yield "\n".join(f"- {line}" for line in _labelled_paragraphs(items, places))


def _labelled_paragraphs(items: _Items, places: Places) -> Iterator[str]:
    """What one author wrote, or one section says, after that name."""
    for label, group in _by_label(items):
        texts = [f"{_text(x)} ({places.of(x, under_its_title=bool(label))})" for x in group]
        yield from [_bold(label, places) + " ".join(texts)] if label else texts


def _by_label(items: _Items) -> Iterator[tuple[str, Iterator[Point]]]:
    return itertools.groupby(items, lambda item: escape_markdown(item.label or ""))


def _bold(label: str, places: Places) -> str:
    return f"**{label}**{places.words.colon} " if label else ""


def _text(item: Point) -> str:
    return escape_markdown(item.text or plain(item.quote))


_LAYOUTS: dict[PartKind, Callable[[_Items, Places], Iterator[str]]] = {
    "ingredients": _ingredients,
    "steps": _steps,
    "question": _labelled_paragraphs,
    "answers": _labelled_list,
    "overview": _labelled_list,
}
