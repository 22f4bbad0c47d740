"""Inputs made to cost the scan of the inbox as much as they can."""

import json
import plistlib
import struct

from hypothesis import strategies as st

LINK = "https://example.org/a"
PIECES = [
    *(LINK, "http://", "www.", "a.org/", "a", "a.", "1", "1.", "é", "\u0301\u0323", "Word. ", "at"),
    *' \t\n\r#|-[]()<>":=;,.@/\0',
    *("](", "\x1b[", " #a", " - ", "[InternetShortcut]\n", "URL=", "URL[", "<plist>", "<array>"),
]


def binary_plist(objects, offsets=None):
    """`objects` are encoded, with references of one byte. The first is the top one."""
    body, starts = b"bplist00", []
    for each in objects:
        starts.append(len(body))
        body += each
    starts += offsets or []
    table = b"".join(struct.pack(">H", start) for start in starts)
    return body + table + struct.pack(">6xBBQQQ", 2, 1, len(starts), 0, len(body))


def shared_arrays(depth):
    arrays = [bytes([0xA2, n + 3, n + 3]) for n in range(depth)]
    return binary_plist([b"\xd1\x01\x02", b"\x53URL", *arrays, b"\x51x"])


def overlapping_strings():
    """A link, and 200 strings of 30 kB that share their bytes."""
    url = b"\x5f\x10" + bytes([len(LINK)]) + LINK.encode()
    array = b"\xaf\x10\xc8" + bytes(range(6, 206))
    head = [b"\xd2\x01\x03\x02\x04", b"\x53URL", url, b"\x51x", array]
    start = len(b"bplist00" + b"".join(head))
    return binary_plist([*head, b"\x5f\x11\x75\x30" * 8000], [start + 4 * n for n in range(200)])


def nested_entities():
    entities = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))
    body = "<plist><dict><key>URL</key><string>&e9;</string></dict></plist>"
    return f'<?xml version="1.0"?><!--<plist--><!DOCTYPE p [<!ENTITY e0 "a">{entities}]>{body}'


def texts(size, pieces=PIECES):
    """A start, a unit repeated up to `size` bytes, and an end: what makes a pattern backtrack."""
    part = st.lists(st.sampled_from(pieces), max_size=4).map(lambda x: "".join(x).encode())
    return st.builds(
        lambda start, unit, end: start + unit * ((size - 200) // len(unit)) + end,
        part,
        part.filter(bool),
        part,
    )


EXPORT_STARTS = [
    b"<!DOCTYPE NETSCAPE-Bookmark-file-1>",
    b"<!DOCTYPE html><title>Pocket Export</title>",
    b"title,url,time_added,tags,status\n",
    b"id,title,note,excerpt,url,folder,tags\n",
]
EXPORT_PIECES = [
    *("<DL>", "</DL>", "<DT><H3>", "<DD>", "<A ", 'HREF="', ' TAGS="', ' ICON="', "<!--", "&#"),
    *(f'<A HREF="{LINK}">', LINK, "javascript:", "a", "1", "é", "&amp;", *"<>\"',|;= \n\r\0"),
]


def exports(size):
    """Like `texts`, after the first line of a bookmark export."""
    starts = st.sampled_from(EXPORT_STARTS)
    return st.builds(bytes.__add__, starts, texts(size, EXPORT_PIECES))


def _mutated(data, changes):
    data = bytearray(data)
    for place, byte in changes:
        data[place % len(data)] = byte
    return bytes(data)


plists = st.builds(
    _mutated,
    st.sampled_from(
        [
            shared_arrays(40),
            overlapping_strings(),
            nested_entities().encode(),
            plistlib.dumps({"URL": LINK}),
            plistlib.dumps({"URL": LINK}, fmt=plistlib.FMT_BINARY),
        ]
    ),
    st.lists(st.tuples(st.integers(-300, 300), st.integers(0, 255)), max_size=4),
)

DEPOSIT_FILE = {"format": 1, "door": "add", "at": "2026-01-01T00:00:00+00:00", "source": LINK}
DEPOSIT_FILE |= {
    "file": None,
    "url": LINK,
    "why": "",
    "tags": [],
    "again": False,
    "known_text": None,
}
_values = st.recursive(
    st.none() | st.integers() | st.floats() | st.sampled_from(["", "0001-01-01", *PIECES]),
    lambda inner: st.lists(inner, max_size=2),
    max_leaves=3,
)
records = st.dictionaries(st.sampled_from(list(DEPOSIT_FILE)), _values, max_size=2).map(
    lambda changes: json.dumps(DEPOSIT_FILE | changes).encode()
)
