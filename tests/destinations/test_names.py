"""The names of destinations, and the names of notes in a vault."""

import unicodedata

import pytest

from retenu.filer import destinations
from retenu.filer.note.file_names import folded, possible_clashes
from retenu.system.errors import Code, Failure


@pytest.mark.parametrize(
    ("existing", "new"),
    [
        ("BEES", "bees"),
        ("bees", "Bees"),
        ("Été", "été"),
        (unicodedata.normalize("NFD", "Été"), "été"),
        ("\N{LATIN SMALL LIGATURE FI}eld", "Field"),
        ("field", "\N{LATIN SMALL LIGATURE FI}eld"),
        ("\N{KELVIN SIGN}elvin", "kelvin"),
        ("1984", "1984"),
    ],
)
def test_a_name_that_differs_only_in_case_or_form_is_a_clash(tmp_path, existing, new):
    (tmp_path / f"{existing}.md").touch()
    (tmp_path / "Wasps.md").touch()
    assert possible_clashes(tmp_path, new) == {folded(f"{new}.md")}


def test_an_unknown_destination_is_refused_by_name(owner):
    with pytest.raises(Failure, match="joplin_api") as caught:
        destinations.connect("joplin_api", owner.settings)
    assert caught.value.code == Code.DESTINATION_REFUSED
