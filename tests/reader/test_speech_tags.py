"""What is left of a line of dialogue when it is cut after the question."""

import pytest

from retenu.reader.summarisers.excerpts import phrases


@pytest.mark.parametrize("rest", ["Ann asked.", "the beekeeper replied.", "- Ann asked."])
def test_a_speech_tag_is_recognised_with_or_without_a_dash(rest):
    assert phrases.SPEECH_TAG.match(phrases.fold(rest))
