"""Turns what the owner typed for an ID into a note's id."""

import os
import re
from pathlib import Path
from urllib.parse import unquote, urlsplit

from retenu.home import Home
from retenu.home.signs_of_use import copy_id, note_id
from retenu.records.history import History
from retenu.records.outcome import Outcome
from retenu.spool.links.recognise_url import as_url, without_password
from retenu.system.errors import Code, Failure
from retenu.system.text import one_line
from retenu.text.url_key import link_key

ID_HELP = "an id or its beginning, the note's path, or the link that you deposited"

_ID_PREFIX = re.compile("[0-9a-f]{1,12}", re.I)
# Joplin's "Copy external link" and "Copy Markdown link".
_JOPLIN_NOTE = re.compile(r"(?:joplin://\S*[?&]id=|(?:\[.*\]\()?:/)([0-9a-f]{32})\)?", re.I)


def find_note_id(home: Home, typed: str) -> str:
    """`typed` is an id, its beginning, a note's path or Joplin link, or a deposited link.

    A repeat stands for the note that it repeats, and a link for the latest note made from it.
    """
    typed = typed.strip()
    with History.open(home) as history:
        outcome = _find(home, history, typed) if typed and "\0" not in typed else None
        if outcome and (id := outcome.forgotten_with):
            message = f"{id} is forgotten; `retenu restore {id}` brings it back, if it is kept"
            raise Failure(Code.UNKNOWN_ID, message)
        if outcome and not outcome.has_own_note:
            outcome = history.get(outcome.earlier or "")
    if not outcome or not outcome.has_own_note:
        raise Failure(Code.UNKNOWN_ID, _why_unknown(typed))
    return outcome.id


def _find(home: Home, history: History, typed: str) -> Outcome | None:
    if _ID_PREFIX.fullmatch(typed) and (outcome := _by_id(history, typed.lower())):
        return outcome
    if in_joplin := _JOPLIN_NOTE.fullmatch(typed):
        return history.with_note_ending(f"id={in_joplin[1].lower()}")
    if (url := as_url(typed)) and (outcome := history.latest_from_link(link_key(url))):
        return outcome
    return _by_path(home, history, typed)


def _by_id(history: History, prefix: str) -> Outcome | None:
    found = history.with_id_prefix(prefix)
    if len(found) > 1:
        raise Failure(Code.UNKNOWN_ID, f"{len(found)} ids begin with {prefix}: give more of it")
    return found[0] if found else history.of_deposit(prefix)


def _by_path(home: Home, history: History, typed: str) -> Outcome | None:
    """An editor copies a note's path from the vault's root, and may leave out the `.md`."""
    if typed.startswith("file:///"):
        typed = unquote(urlsplit(typed).path)
    paths = [
        Path(os.path.abspath(os.path.join(folder, os.path.expanduser(typed) + suffix)))
        for folder in ("", home.vault, home.root)
        for suffix in ("", ".md")
    ]
    for path in paths:
        target = Path(os.path.realpath(path))
        if id := note_id(target) or copy_id(target):
            return history.get(id)
    # The note has left that place, or has lost its properties.
    for path in paths:
        recorded = path.relative_to(home.root) if path.is_relative_to(home.root) else path
        if outcome := history.filed_at(str(recorded)):
            return outcome
    return None


def _why_unknown(typed: str) -> str:
    shown = one_line(without_password(typed), 200)
    if _ID_PREFIX.fullmatch(typed):
        return "no note has this id"
    if os.path.exists(typed):
        return f"{shown} is not a note of this memory"
    if as_url(typed) and not typed.endswith(".md"):
        return f"no note was filed from {shown}"
    return f"no note has this id, path or link: {shown}"
