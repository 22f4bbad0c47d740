"""Divide sentences into thirds, since a model left to itself takes its points from the opening."""

from collections.abc import Sequence

from retenu.reader.summarisers.sentences import Sentence

_MIN_LENGTH = 1_200  # characters; a third of a shorter text may hold nothing worth a point


def thirds(sentences: Sequence[Sentence], span: range) -> list[range]:
    """Three runs of about equal length, or `span` alone if it is too short to divide."""
    total = sum(len(sentences[index].text) for index in span)
    groups: list[list[int]] = [[], [], []]
    position = 0
    for index in span:
        groups[3 * position // total].append(index)
        position += len(sentences[index].text)
    if total < _MIN_LENGTH or not all(groups):
        return [span]
    return [range(group[0], group[-1] + 1) for group in groups]
