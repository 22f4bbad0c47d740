"""The default embedding model itself, from `make parts`."""

from pathlib import Path

import pytest

from retenu.owner.recall import search
from retenu.owner.recall.meaning.similarity import Meaning
from retenu.owner.recall.scope import EVERYTHING

pytestmark = pytest.mark.real

MODEL = Path(__file__).parents[2] / ".parts/meaning"
NOTES = {
    "Hiverner ses abeilles": "En hiver, la colonie se serre en grappe et vit de ses réserves de "
    "miel. L'apiculteur isole la ruche, et ne l'ouvre pas avant le printemps.",
    "Wintering a colony": "Honey bees cluster through the cold months and live on their stores. "
    "The beekeeper insulates the hive, and leaves it shut until spring.",
    "Feather lung": "Doctors traced a patient's breathlessness to the goose down in his new "
    "bedding. He recovered once he changed his quilt and pillows.",
    "Le crédit immobilier": "Les banques prêtent sur vingt ans à taux fixe pour l'achat d'un "
    "logement, et demandent un apport d'un dixième de son prix.",
}


def test_the_default_model_finds_a_gist_across_languages_and_no_nonsense(owner):
    owner.set(EMBEDDING_MODEL=MODEL)
    for number, (title, text) in enumerate(NOTES.items()):
        owner.add(f"# {title}\n\n{text}\n", f"{number}.md")
    owner.run()
    assert "The index was remade" in owner.cli("search", "--rebuild").stderr
    meaning = Meaning.of(owner.settings)

    def find(query):
        results = search(owner.home, query, meaning=meaning)
        assert results.notices == []
        return [hit.outcome.title for hit in results.hits]

    assert find("mortgage to buy a house") == ["Le crédit immobilier"]
    assert find("un homme malade à cause de sa couette en plumes") == ["Feather lung"]
    assert [find(query) for query in ("zxqvw", "qsdfgh mlkjh", "blorf gnarptz")] == [[], [], []]
    related = {
        each.title: [other.title for other in meaning.related(each.id, EVERYTHING)]
        for each in owner.outcomes()
    }
    assert related["Wintering a colony"] == ["Hiverner ses abeilles"]
    assert related["Feather lung"] == []
