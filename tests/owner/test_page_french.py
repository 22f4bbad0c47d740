"""Every code, refusal and notice that the page can show has its French."""

import ast
from pathlib import Path

import pytest

import retenu.owner
from retenu.owner.web_page.french import codes, translate
from retenu.records.outcome import NoteEffect
from retenu.system.errors import ADVICE, Code

SOURCES = [
    "amend.py",
    "deposit_again.py",
    "recall/memory.py",
    "recall/meaning/similarity.py",
    "redo/deposit.py",
    "web_page/app.py",
    "web_page/library/routes.py",
    "web_page/reading/actions.py",
    "web_page/reading/files.py",
]


def written_messages(path):
    """The messages that a module raises, with `x` for each value."""
    for call in ast.walk(ast.parse(path.read_text())):
        name = getattr(getattr(call, "func", None), "id", "")
        if name in ("Failure", "_refusal", "Unavailable", "NotTurnedOn"):
            match call.args[-1]:
                case ast.Constant(text):
                    yield text
                case ast.JoinedStr(parts):
                    yield "".join(x.value if isinstance(x, ast.Constant) else "x" for x in parts)


def test_every_code_has_its_reason_and_its_advice_in_french():
    assert codes.REASONS.keys() == set(Code)
    assert codes.ADVICE.keys() == ADVICE.keys()


@pytest.mark.parametrize("source", SOURCES)
def test_every_refusal_and_notice_has_its_own_french(source):
    messages = list(written_messages(Path(retenu.owner.__file__).parent / source))
    assert messages and [message for message in messages if not translate(message)] == []


def test_values_are_carried_into_the_french():
    assert translate("a title has at most 300 characters") == "Un titre a au plus 300 caractères."
    assert translate("the title is empty") == "Le titre est vide."
    assert translate(r"a\1.txt is empty") == r"a\1.txt est vide."


@pytest.mark.parametrize("effect", NoteEffect)
def test_every_effect_of_a_change_is_worded_in_both_languages(effect):
    words = Path(retenu.owner.__file__).parent / "web_page/static/reading/words.js"
    assert words.read_text().count(f"    {effect}: ") == 2
