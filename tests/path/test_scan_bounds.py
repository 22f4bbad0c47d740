"""The scan runs unconfined, so no file may make it fail, or cost much more than its size."""

import json
import subprocess
import sys
import tracemalloc

from hypothesis import given, settings

from retenu.spool.deposit import read_entry
from support import hostile

ENTRY = "0123456789ab.deposit"
# The system ends this process if it goes on. Linear work needs a few percent of the allowance.
LIMITED_SCAN = """if True:
    import pathlib, resource, sys
    from retenu.spool.deposit import read_entry
    resource.setrlimit(resource.RLIMIT_CPU, (20, 20))
    for path in pathlib.Path(sys.argv[1]).iterdir():
        assert not any(each.url for each in read_entry(path.parent, path.name)), path.name
"""


def test_files_made_to_hang_the_scan_do_not(tmp_path):
    size = (1 << 20) - 2000
    files = [
        hostile.shared_arrays(40),
        hostile.overlapping_strings(),
        hostile.nested_entities().encode(),
        ("http://a" + "\u0301\u0323" * (size // 4)).encode(),
        b"[" + b"](" * 150 + b"x" * size + b" )",
        b"a." * (size // 2) + b"!",
        b"[InternetShortcut]\nURL" + b" " * size + b"x",
        b"\x1b[" + b"1" * size,
    ]
    bookmarks, _, pocket, _ = hostile.EXPORT_STARTS
    for unit in (b"<a ", b'<a "', b'"<a" ', b"<!--", b"<H3>a<DL>", b' ICON="data:', b"<a a='"):
        files.append(bookmarks + unit * (size // len(unit)))
    files += [
        bookmarks + b"<a " + b"a" * size,
        bookmarks + b'<a href="x">' + b"<dd>&#" + b"1" * size,
        bookmarks + b"".join(b'<a href="x" tags="%d"><dd>%d' % (n, n) for n in range(15_000)),
        pocket + b'"' * size,
        pocket + b"," * size,
    ]
    for number, data in enumerate(files):
        (tmp_path / str(number)).write_bytes(data)
    subprocess.run([sys.executable, "-c", LIMITED_SCAN, tmp_path], check=True)


def test_a_long_reason_is_not_copied_for_each_of_many_links(tmp_path):
    (folder := tmp_path / ENTRY).mkdir()
    record = hostile.DEPOSIT_FILE | {"file": "links.txt", "url": None, "why": "a" * 100_000}
    (folder / "deposit.json").write_text(json.dumps(record))
    (folder / "links.txt").write_text("".join(f"{hostile.LINK}{n} | b\n" for n in range(1000)))
    assert [each.fault[0] for each in read_entry(tmp_path, ENTRY)] == ["too-large"]


def test_any_file_is_read_in_memory_proportional_to_its_size(tmp_path):
    import plistlib  # noqa: F401 - its import is not the file's cost

    @settings(max_examples=250, derandomize=True, deadline=None, database=None)
    @given(hostile.texts(3000) | hostile.plists | hostile.exports(3000))
    def check(data):
        (tmp_path / "file").write_bytes(data)
        tracemalloc.start()
        try:
            deposits = read_entry(tmp_path, "file")
            peak = tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()
        assert peak < 200 * len(data) + 500_000
        assert len({each.id for each in deposits}) == len(deposits) > 0
        assert sum(len(each.source + each.why) for each in deposits) < 5 * len(data)

    check()


def test_any_record_gives_a_deposit_or_a_fault(tmp_path):
    (tmp_path / ENTRY).mkdir()

    @settings(max_examples=150, derandomize=True, deadline=None, database=None)
    @given(hostile.records)
    def check(data):
        (tmp_path / ENTRY / "deposit.json").write_bytes(data)
        [deposit] = read_entry(tmp_path, ENTRY)
        assert deposit.fault or (deposit.is_link and deposit.url.startswith("http"))

    check()
