"""Gives the page each message twice: as retenu wrote it, and in French."""

import re
from typing import Any

from retenu.owner.status import Item, State
from retenu.owner.web_page.french.codes import ADVICE, REASONS
from retenu.owner.web_page.french.messages import MESSAGES
from retenu.system.errors import Code

_AFTER_REDO = "Cette relecture a laissé la note telle quelle. Réessayez, ou écartez-la."
_OWED_SYNTHESIS = "Si vous l’écartez, la note garde ses extraits."
_UNKNOWN_CODE = "Une erreur que cette version ne connaît pas s’est produite."


def translate(message: str) -> str | None:
    for pattern, french in MESSAGES.items():
        if match := re.fullmatch(pattern, message):
            return match.expand(french)
    return None


def refusal_in_french(code: str, message: str) -> str:
    """For a request that is refused at once, where there is nothing to retry or dismiss."""
    return translate(message) or REASONS.get(code, _UNKNOWN_CODE)


def explain_notice(notice: str) -> dict[str, str | None]:
    return {"message": notice, "french": translate(notice)}


def explain_item(item: Item) -> dict[str, Any]:
    """The browser words the time of the next attempt, since only it knows the owner's zone."""
    return {
        "code": item.code,
        "message": item.message,
        "french": REASONS.get(item.code, _UNKNOWN_CODE),
        "advice": {"english": item.remedy, "french": _remedy(item)},
        "retryAt": item.retry_at,
    }


def _remedy(item: Item) -> str:
    if item.redoes and item.state is State.HELD:
        return _AFTER_REDO
    # A link that will be tried again by itself needs nothing from the owner.
    needs_nothing = item.code == Code.FETCH_FAILED and item.state is State.WILL_RETRY
    advice = "" if needs_nothing else ADVICE.get(item.code, "")
    return f"{advice} {_OWED_SYNTHESIS}".strip() if item.is_owed_synthesis else advice
