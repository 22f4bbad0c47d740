"""The ledger stores anchors, so their values must stay as format 1 defined them."""

import zlib

import pytest

from retenu.text.resemblance import anchors, resemble


def text_of(length, start=0):
    return " ".join(map(str, range(start, start + length)))


@pytest.mark.parametrize("length", [0, 1, 4, 5, 6, 40, 12_000])
def test_anchors_are_the_smallest_hashes_of_five_word_runs(length):
    runs = [text_of(min(length, 5), start) for start in range(max(1, length - 4))]
    expected = sorted({zlib.crc32(run.encode()) for run in runs})[:12]
    assert anchors(text_of(length)) == expected


@pytest.mark.parametrize("runs", [100, 12_000])
def test_texts_resemble_if_they_share_half_their_runs(runs):
    text = text_of(runs + 4)
    assert resemble(text, text_of(runs + 4, start=runs // 2))
    assert not resemble(text, text_of(runs + 4, start=runs * 6 // 10))
