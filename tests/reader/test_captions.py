from datetime import date

import pytest

from retenu.reader.sources.input import Chapter, Video
from support.office import document, marked, refusal
from support.video import CAPTIONS

SRT = (
    "1\n00:00:01,000 --> 00:00:02,000\n{\\an8}<i>L'été</i> arrive\nen\n\n"
    "2\n01:00:03,500 --> 01:00:04,000\n1984\n"
)


def vtt(*cues):
    timed = (f"00:{n:02}.000 --> 00:{n + 1:02}.000\n{cue}\n\n" for n, cue in enumerate(cues))
    return "WEBVTT\n\n" + "".join(timed)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "cp1252", "utf-16"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r", "\r\r\n", " \n"])
def test_srt_gives_its_words_and_their_times(encoding, line_end):
    found = document(SRT.replace("\n", line_end).encode(encoding))
    assert (found.kind, found.text) == ("recording", "L'été arrive en 1984")
    assert marked(found, 4) == [(1, "L'ét"), (3603, "1984")]


def test_srt_without_blank_lines_loses_only_its_counters():
    assert document(SRT.replace("\n\n", "\n")).text == "L'été arrive en 1984"


def test_vtt_names_speakers_and_drops_notes_styles_and_identifiers():
    found = document(
        "WEBVTT\nLanguage: fr-CA\n\nSTYLE\n::cue { color: red }\n\nintro\n"
        "00:01.000 --> 00:02.000 align:start\n<v.loud Anne>Miel &amp; <b>cire</b>.\n\n"
        "NOTE to check\nlater\n\nsecond\n00:03.000 --> 00:04.000\n<v Paul>Oui.</v>\n"
    )
    assert (found.text, found.lang) == ("Anne: Miel & cire.\n\nPaul: Oui.", "fr")


@pytest.mark.parametrize("word_time", ["", "<00:00:00.500>"])
def test_rolling_captions_give_each_line_once_with_its_first_time(word_time):
    lines = (f" \nthe bees{word_time} fly", "the bees fly\n ", "the bees fly\nfar away")
    found = document(vtt(*lines, "far away\n ", "far away\nfar away"))
    assert found.text == "the bees fly far away far away"
    assert marked(found, 3) == [(0, "the"), (2, "far"), (4, "far")]


def test_words_that_are_really_said_twice_are_kept():
    assert document(vtt("Stop.", "Stop.", "Why?", "Bees.")).text == "Stop. Stop. Why? Bees."


def test_unpunctuated_speech_is_still_cut_into_paragraphs():
    text = document(
        vtt(*(f"and then {n} bees flew off to the field again" for n in range(58)))
    ).text
    assert 1 < len(text.split("\n\n")) < 6


@pytest.mark.parametrize("text", ["WEBVTT\n", vtt("[Music]", "♪ ♪")])
def test_captions_with_no_words_are_empty(text):
    assert refusal(text).code == "empty"


def test_video_lends_its_captions_a_title_a_channel_a_date_and_chapters():
    chapters = (Chapter(second=0, title="The dance"), Chapter(second=60, title="The angle"))
    about = {"title": "Bees", "author": "Hive TV", "published": date(2020, 2, 3), "lang": "nl"}
    found = document(CAPTIONS, video=Video(url="", chapters=chapters, **about))
    assert found.model_dump(include=set(about)) == about
    assert found.text.split("\n\n")[::2] == ["## The dance", "## The angle"]
    assert marked(found, 12) == [(1, "## The dance"), (65, "## The angle")]
