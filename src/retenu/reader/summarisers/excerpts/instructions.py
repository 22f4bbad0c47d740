"""Find the ingredients and steps of a recipe or a how-to."""

import re
from collections.abc import Iterator
from itertools import dropwhile, takewhile

from retenu.reader.summarisers.excerpts.entries import (
    MAX_PASSAGE_LENGTH,
    Entry,
    passage,
    split_entries,
)
from retenu.reader.summarisers.excerpts.phrases import any_of, fold
from retenu.spool.card import MAX_PART_ITEMS, Document, Part, PartKind, Point

_INGREDIENTS = any_of(
    r"""
    (?:the |les |liste des )?ingr[eé]dients(?: (?:for|pour) .*| ?\(.*\))?
    (?:.*: )?(?:what )?you(?:'ll| will)? need|supplies|matériel(?: nécessaire)?|il vous faut
    """,
    after=r"\s*:?$",
)
_STEPS = any_of(
    r"""
    (?:the |la |les )?(?:steps|method|directions|instructions|pr[eé]paration|étapes|réalisation)
    étapes de (?:la )?(?:préparation|recette)|marche à suivre|how to make it
    """,
    after=r"\s*:?$",
)
_HOW_TO_TITLE = any_of(r"""
    how[- ]to|step[- ]by[- ]step|tutorial|recipe|install(?:ing|ation)|set(?:ting)? up
    comment (?:se |s'|bien )?\w+(?:er|ir|re)|tuto(?:riel)?|recette|pas à pas|mode d'emploi
""")
# A quick test that spares most texts the search for lists.
_HINT = re.compile(r"\n[#* ]*(?:Les )?(?:Ingr[eé]dients|INGR[EÉ]DIENTS|(?:Step|STEP|[ÉE]tape) 1)")
_STEP_NAME = re.compile(r"(?:step|[ée]tape) \d+\b[\s.:)–—-]*", re.I)
_STEP_NUMBER = re.compile(rf"{_STEP_NAME.pattern}|\d{{1,2}}(?:\\?[.)]\s+|\s*\n\s*)", re.I)
_BARE_AMOUNT = re.compile(r"[\d\s/.,¼½¾⅓⅔⅛–-]+(?:[mkc]?[gl])?")
_MAX_TITLE_LENGTH = 80
_MAX_INGREDIENT_LENGTH = 150  # for one that is not a list item; a longer paragraph is prose
_MAX_STEP_LENGTH = 600  # for a step that is a whole section, of which the opening is kept
_MIN_INGREDIENTS, _MIN_UNTITLED_STEPS = 2, 3
_LOWEST_LEVEL = 7  # of a title that is not marked as a heading


def find_instructions(document: Document) -> tuple[Part, ...]:
    text = document.text
    is_how_to = bool(_HOW_TO_TITLE.search(fold(document.title)))
    if not is_how_to and not _HINT.search("\n" + text):
        return ()
    entries = [_as_title(text, entry) for entry in split_entries(text)]
    lists = (_ingredients(text, section) for section in _sections(text, entries, _INGREDIENTS))
    ingredients = next((found for found in lists if len(found) >= _MIN_INGREDIENTS), [])
    after = [e for e in entries if not ingredients or e.start > ingredients[-1].offset]
    steps = _step_sections(text, entries, is_how_to and not ingredients)
    if not steps and (ingredients or is_how_to):
        steps = (
            _titled_steps(text, after)
            or _step_sections(text, after, True)
            or _numbered_items(text, after)
        )
    found: dict[PartKind, list[Point]] = {"ingredients": ingredients, "steps": steps}
    # Half a list would pass for the whole of it, so one that is too long is left out.
    return tuple(
        Part(kind=kind, items=tuple(items))
        for kind, items in found.items()
        if 0 < len(items) <= MAX_PART_ITEMS
    )


def _as_title(text: str, entry: Entry) -> Entry:
    """A line such as "Ingredients:" is a heading, however it is set."""
    if entry.kind == "paragraph" and entry.end - entry.start <= _MAX_TITLE_LENGTH:
        words = fold(entry.words(text))
        if _INGREDIENTS.match(words) or _STEPS.match(words) or _STEP_NAME.fullmatch(words):
            return Entry("heading", entry.start, entry.end, _LOWEST_LEVEL)
    return entry


def _sections(text: str, entries: list[Entry], title: re.Pattern[str]) -> Iterator[list[Entry]]:
    for index, heading in enumerate(entries):
        if heading.level and title.match(fold(heading.words(text)[:_MAX_TITLE_LENGTH])):
            section = []
            for entry in entries[index + 1 : index + 1 + 4 * MAX_PART_ITEMS]:
                if entry.level and (
                    entry.level <= heading.level or _STEPS.match(fold(entry.words(text)))
                ):
                    break
                section.append(entry)
            yield section


def _ingredients(text: str, section: list[Entry]) -> list[Point]:
    has_bullets = any(entry.kind == "bullet" for entry in section)
    items, group, amount = [], "", None
    for entry in section:
        words = entry.words(text)
        is_short_line = entry.kind == "paragraph" and len(words) <= _MAX_INGREDIENT_LENGTH
        if entry.level or (is_short_line and words.endswith(":")):
            group = words.rstrip(" :") if len(words) <= _MAX_TITLE_LENGTH / 2 else ""
        elif _BARE_AMOUNT.fullmatch(words):  # some sites set the amount apart from its ingredient
            amount = amount or entry
        elif entry.kind == "bullet" or (is_short_line and not has_bullets):
            items.append(passage(text, (amount or entry).start, entry.end, group))
            amount = None
        elif items and not is_short_line:
            break
    return list(filter(None, items))


def _titled_steps(text: str, entries: list[Entry]) -> list[Point]:
    """What stands under "Method": its list, or else its paragraphs."""
    section = next(filter(None, _sections(text, entries, _STEPS)), [])
    kinds = {entry.kind for entry in section}
    kind = next((kind for kind in ("numbered", "bullet") if kind in kinds), "paragraph")
    return _steps(text, section, kind)


def _numbered_items(text: str, entries: list[Entry]) -> list[Point]:
    steps = _steps(text, entries, "numbered")
    return steps if len(steps) >= _MIN_UNTITLED_STEPS else []


def _steps(text: str, entries: list[Entry], kind: str) -> list[Point]:
    """The entries of this kind, each with the listing that follows it."""
    steps, group = [], ""
    for entry, following in zip(entries, [*entries[1:], None], strict=False):
        if entry.level:
            group = entry.words(text)
        elif entry.kind == kind:
            end = following.end if following and following.kind == "code" else entry.end
            steps.append(passage(text, _after_number(text, entry), end, group))
    return _with_useful_labels(list(filter(None, steps)))


def _step_sections(text: str, entries: list[Entry], any_number: bool) -> list[Point]:
    """Sections titled "Step 2", or just "2." if `any_number`, each with its opening."""
    numbering = _STEP_NUMBER if any_number else _STEP_NAME
    steps: list[Point | None] = []
    group, step_level = "", _LOWEST_LEVEL
    for index, heading in enumerate(entries):
        if not heading.level:
            continue
        title = heading.words(text)
        if not (number := numbering.match(title)) or title.endswith("?"):  # a question of an FAQ
            group = title if heading.level <= step_level else group
            continue
        step_level = heading.level
        title = title[number.end() :].rstrip(" .:")
        steps.append(_section_step(text, entries[index : index + MAX_PART_ITEMS], title, group))
    found = list(filter(None, steps))
    return _with_useful_labels(found) if len(found) >= _MIN_UNTITLED_STEPS else []


def _section_step(text: str, entries: list[Entry], title: str, group: str) -> Point | None:
    """A section's title and its first run of text, with a mark if there is more to the step."""
    heading, *rest = entries
    section = list(takewhile(lambda entry: not 0 < entry.level <= heading.level, rest))
    body = list(takewhile(lambda e: not e.level, dropwhile(lambda e: e.level, section)))
    if not body:
        return passage(text, _after_number(text, heading), heading.end, group)
    kept = [entry for entry in body if entry.end - body[0].start <= _MAX_STEP_LENGTH] or body[:1]
    if not (step := passage(text, body[0].start, kept[-1].end, group)):
        return None
    words = (f"{title}. " if title else "") + step.text
    if kept[-1] != section[-1]:
        words += " […]"
    return step.model_copy(update={"text": words[:MAX_PASSAGE_LENGTH]})


def _after_number(text: str, entry: Entry) -> int:
    number = _STEP_NUMBER.match(text, entry.start, entry.end)
    return number.end() if number else entry.start


def _with_useful_labels(steps: list[Point]) -> list[Point]:
    if len({step.label for step in steps}) > 1:
        return steps
    return [step.model_copy(update={"label": None}) for step in steps]
