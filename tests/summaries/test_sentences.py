"""Where a text is cut into sentences."""

import pytest

from retenu.reader.summarisers.sentences import split_sentences
from support.prose import BEES, document


@pytest.mark.parametrize(
    "sentences",
    [
        ["Dr. Roy met J. R. Smith in the U.S. last May.", "See fig. 2 for 3.5 more."],
        ["M. Roy a dit : « Elles dansent. »", "Pourquoi ?", "Personne ne le sait…"],
        ['He said "Stop."', "They stopped.[3]", "Nobody spoke."],
        ["Read [part 1. The hive](https://example.org/a.b) first.", "Then go on."],
        ["AVON, Ill. — The bees left.", "Nobody saw them."],
        ["A line that was only\nwrapped goes on here.", "The next one\nis wrapped too."],
    ],
)
def test_only_the_end_of_a_sentence_cuts(sentences: list[str]) -> None:
    assert [s.quote for s in split_sentences(document(" ".join(sentences)))] == sentences


def test_a_script_with_no_spaces_is_cut_at_its_own_marks() -> None:
    assert [s.quote for s in split_sentences(document("蜜蜂跳舞。它们很忙！"))] == [
        "蜜蜂跳舞。",
        "它们很忙！",
    ]


def test_a_sentence_knows_its_section_and_its_plain_words() -> None:
    [found] = [s for s in split_sentences(document(BEES)) if "forager" in s.quote]
    assert found.section == ("Why bees dance", "Distance")
    assert found.text == "A tired forager dances for fewer rounds."


def test_list_items_are_sentences_without_their_marks() -> None:
    found = split_sentences(document("- open the hive\n- weigh the honey\n1. close it"))
    assert [s.quote for s in found] == ["open the hive", "weigh the honey", "close it"]
