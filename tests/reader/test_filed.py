"""From `retenu add` to the note, for the kinds whose readers load only once confined."""

import io
from pathlib import Path

import openpyxl
import pytest

from support.filing import add_and_run, notes_of, saved
from support.office import docx, epub, opendocument, paragraph, pptx, shape
from support.video import TITLE, ok, serve, spoken, video_page

WHISPER = str(Path(__file__).parents[2] / ".parts" / "whisper")  # made by tests/parts/whisper.sh
GREETING = "Good morning. The weather is very good today."
TALK = [
    "A bee that has found flowers dances on the comb to tell the hive.",
    "The angle of the dance gives the direction of the flowers, measured from the sun.",
    "The length of the waggle run gives the distance from the hive to the flowers.",
    "Many bees ignore the dance and return to flowers that they already know.",
    "Colonies gain most from the dance where flowers are scarce and scattered.",
    "A keeper with a glass hive can read the dance and map the flowers of a town.",
]


def workbook(text):
    book = openpyxl.Workbook()
    book.active.append([text])
    book.save(file := io.BytesIO())
    return file.getvalue()


def saved_page(text):
    return (
        "MIME-Version: 1.0\nContent-Type: multipart/related; boundary=b\n\n"
        f"--b\nContent-Type: text/html\n\n<html><p>{text}</p></html>\n--b--\n"
    )


WRITERS = {
    "docx": lambda text: docx(paragraph(text)),
    "pptx": lambda text: pptx({"one": shape(text)}),
    "xlsx": workbook,
    "odt": lambda text: opendocument("text", f"<text:p>{text}</text:p>"),
    "epub": lambda text: epub({"one.xhtml": text}),
    "rtf": lambda text: rf"{{\rtf1\ansi\ansicpg1252 {text}}}".replace("é", r"\'e9"),
    "eml": lambda text: f"From: a@example.org\nMIME-Version: 1.0\n\n{text}".encode("cp1252"),
    "mhtml": saved_page,
    "vtt": lambda text: f"WEBVTT\n\n00:01.000 --> 00:02.000\n{text}",
    "srt": lambda text: f"1\n00:00:01,000 --> 00:00:02,000\n{text}".encode("utf-16"),
}


def test_each_kind_is_filed_from_a_file_and_reads_the_same_from_a_link(owner):
    texts = {kind: f"The café keeps the weight of its hives in a {kind} file." for kind in WRITERS}
    files = {kind: write(texts[kind]) for kind, write in WRITERS.items()}
    with serve({f"/{k}": ok("application/octet-stream", v) for k, v in files.items()}) as site:
        owner.set(ALLOW_HOSTS=site.url.removeprefix("http://"))
        add_and_run(owner, *(saved(owner, f"{kind}.{kind}", data) for kind, data in files.items()))
        linked = owner.json("preview", *(f"{site.url}/{kind}" for kind in files))
    notes = "".join(notes_of(owner).values())
    assert [kind for kind, text in texts.items() if text not in notes] == []
    assert all(text in found["text"] for text, found in zip(texts.values(), linked, strict=True))


@pytest.mark.real
def test_video_page_gives_a_note_whose_points_link_to_their_moments(owner):
    cues = (f"0{minute}:00.000 --> 0{minute}:09.000\n{line}" for minute, line in enumerate(TALK))
    with serve(video_page({"en": "\n\n".join(["WEBVTT", *cues])})) as site:
        owner.set(ALLOW_HOSTS=site.url.removeprefix("http://"))
        add_and_run(owner, f"{site.url}/talk")
    points = (
        notes_of(owner)[TITLE].partition("## Key points\n")[2].partition("\n\n")[0].splitlines()
    )
    possible = {
        f"- {line} ([{minute}:00]({site.url}/talk#t={60 * minute})"
        for minute, line in enumerate(TALK)
    }
    assert len(points) >= 3
    to_video, to_copy = zip(*(point.split(", [copy](sources/") for point in points), strict=True)
    assert set(to_video) <= possible
    assert all("%28source%29.md#^at-" in link for link in to_copy)
    assert "/talk.mp4" not in site.requested


@pytest.mark.real
def test_video_page_with_no_captions_is_transcribed(owner):
    with serve(video_page({}, spoken(GREETING))) as site:
        host = site.url.removeprefix("http://")
        owner.set(ALLOW_HOSTS=host, WHISPER_MODEL=WHISPER)
        add_and_run(owner, f"{site.url}/talk")
    assert "good morning" in notes_of(owner)[TITLE].lower()


@pytest.mark.real
def test_recording_is_transcribed_and_a_later_text_does_not_wait_for_it(owner):
    owner.set(WHISPER_MODEL=WHISPER)
    memo = saved(owner, "memo about the weather.wav", spoken(GREETING))
    said = add_and_run(owner, memo, saved(owner, "bee.txt", TALK[0]))
    assert "good morning" in notes_of(owner)["memo about the weather"].lower()
    first, second = (line for line in said.splitlines() if line.startswith("filed"))
    assert ("bee" in first, "memo" in second) == (True, True)
