import hashlib

import pytest

from support.office import document, marked, refusal
from support.pdf import Text, build_pdf, column, make_pdf

LEFT = [
    "A honey bee that has found flowers",
    "dances to tell the hive where the food",
    "is, and the others follow her closely",
    "in the dark, on the upright face of the",
]
RIGHT = [
    "comb. The angle of the dance gives the",
    "direction of the food, and its length",
    "gives the distance, as von Frisch found",
    "in the summer of 1944.",
]
BODY = column(LEFT + RIGHT, y=600)
PROSE = " ".join(LEFT + RIGHT)


def test_each_page_is_marked_where_it_begins():
    found = document(make_pdf(["Bees dance.", "", "Wasps do not."]))
    assert found.text == "Bees dance.\n\nWasps do not."
    assert marked(found, 5) == [(1, "Bees "), (3, "Wasps")]
    assert not found.unread


def test_sentence_runs_on_across_pages():
    found = document(build_pdf([column(LEFT), column(RIGHT)]))
    assert found.text == PROSE
    assert marked(found, 5) == [(1, "A hon"), (2, "comb.")]


@pytest.mark.parametrize("drawn_across", [False, True])
def test_two_columns_are_read_one_after_the_other(drawn_across):
    lines = column(LEFT) + column(RIGHT, x=320)
    if drawn_across:
        lines.sort(key=lambda line: -line.y)
    assert document(build_pdf([lines])).text == PROSE


@pytest.mark.parametrize(
    ("lines", "text"),
    [
        (["The ﬁrst ﬂight of the day."], "The first flight of the day."),
        (["The dance gives the direc-", "tion of the food."], "the direction of"),
        (["It was seen again by Jean-", "Pierre in the spring."], "Jean-Pierre in"),
        (["A long-term study is a long-", "term effort for all."], "a long-term effort"),
    ],
)
def test_words_are_whole(lines, text):
    assert text in document(build_pdf([column(lines)])).text


def test_running_heads_and_page_numbers_are_removed():
    texts = ["Bees dance.", "Wasps do not.", "Ants leave a trail."]
    pages = [
        [Text("Journal of Insects", y=760), Text(text), Text(f"Page {number} of 3", y=30)]
        for number, text in enumerate(texts, 1)
    ]
    assert document(build_pdf(pages)).text == "\n\n".join(texts)


def test_headings_are_found_by_size_and_weight():
    first = [Text("Why bees dance", size=22), Text("1 Direction", y=630, size=14), *BODY]
    second = [Text("1.1 The sun", y=630, bold=True), *BODY]
    found = document(build_pdf([first, second]))
    assert found.title == "Why bees dance"
    assert found.text.split("\n\n") == [
        *("# Why bees dance", "## 1 Direction", PROSE, "### 1.1 The sun", PROSE)
    ]


def test_bookmark_makes_a_heading_of_plain_print():
    page = [Text("Direction", y=630), *BODY]
    assert document(build_pdf([page], outline=[("Direction", 0)])).text.startswith("## Direction\n")


def test_bullets_become_a_list():
    assert document(make_pdf(["• clover\n• lime"])).text.split() == ["-", "clover", "-", "lime"]


def test_properties_give_title_and_author_but_no_date():
    info = {"Title": "L’été", "Author": "Anne Roy", "CreationDate": "D:20200203100000Z"}
    found = document(build_pdf([BODY], info))
    assert (found.title, found.author, found.published) == ("L’été", "Anne Roy", None)


@pytest.mark.parametrize("title", ["Microsoft Word - draft3.doc", "Untitled", "scan_0042"])
def test_properties_that_a_program_wrote_are_ignored(title):
    found = document(build_pdf([BODY], {"Title": title, "Author": "Administrator"}), "bees.pdf")
    assert (found.title, found.author) == ("bees", None)


def test_five_thousand_pages_are_read_and_one_more_is_refused():
    pages = [[]] * 4_999 + [BODY]
    assert marked(document(build_pdf(pages)), 7) == [(5_000, "A honey")]
    failure = refusal(build_pdf([[], *pages]))
    assert failure.code == "too-large"
    assert "5,001 pages" in failure.message


@pytest.mark.parametrize("share", [0.02, 0.3, 0.6, 0.9, 0.98])
def test_half_copied_file_is_corrupt(share):
    data = build_pdf([BODY] * 4)
    assert refusal(data[: int(len(data) * share)]).code == "corrupt"


def test_file_cut_inside_a_later_revision_is_corrupt():
    assert refusal(build_pdf([BODY]) + b"40 0 obj\n<< /Length 900 >>\nstream\nBT").code == "corrupt"


def test_padding_after_the_end_is_harmless():
    assert document(build_pdf([BODY]) + bytes(5_000)).text == PROSE


def test_blank_file_is_empty():
    assert refusal(build_pdf([[]])).code == "empty"


def test_file_locked_with_an_empty_password_is_read():
    assert document(locked("Bees dance.", password=b"")).text == "Bees dance."


def test_file_locked_with_a_real_password_is_refused():
    assert refusal(locked("Bees dance.", password=b"secret")).code == "encrypted"


def locked(text, password):
    """One page under the standard security handler, revision 2 (40-bit RC4)."""
    padding = bytes.fromhex("28bf4e5e4e758a4164004e56fffa01082e2e00b6d0683e802f0ca9fe6453697a")
    owner, identifier, rights = bytes(range(32)), bytes(16), -64
    seed = (password + padding)[:32] + owner + rights.to_bytes(4, "little", signed=True)
    key = hashlib.md5(seed + identifier).digest()[:5]
    trailer = (
        f"/ID [<{identifier.hex()}> <{identifier.hex()}>] /Encrypt << /Filter /Standard /V 1 /R 2"
        f" /P {rights} /O <{owner.hex()}> /U <{rc4(key, padding).hex()}> >>"
    )
    content = f"BT /R 11 Tf 72 700 Td ({text}) Tj ET".encode()
    data = build_pdf([[content.decode()]], trailer=trailer)
    number = int(data[: data.index(content)].rpartition(b" 0 obj")[0].split()[-1])
    own_key = hashlib.md5(key + number.to_bytes(3, "little") + bytes(2)).digest()[:10]
    return data.replace(content, rc4(own_key, content))


def rc4(key, data):
    state, j = list(range(256)), 0
    for i in range(256):
        j = (j + state[i] + key[i % len(key)]) % 256
        state[i], state[j] = state[j], state[i]
    out, j = bytearray(), 0
    for i, byte in enumerate(data, 1):
        j = (j + state[i]) % 256
        state[i], state[j] = state[j], state[i]
        out.append(byte ^ state[(state[i] + state[j]) % 256])
    return bytes(out)
