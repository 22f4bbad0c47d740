"""The real commands, on a kernel that answers every Landlock call with "no such call"."""

import ctypes
import errno
import struct

from support.web import essay


def hide_landlock():
    load, at_least, above, give = 0x20, 0x35, 0x25, 0x06
    program = [(load, 0, 0, 0), (at_least, 0, 2, 444), (above, 1, 0, 446)]
    program += [(give, 0, 0, 0x50000 | errno.ENOSYS), (give, 0, 0, 0x7FFF0000)]
    code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *line) for line in program))
    libc = ctypes.CDLL(None)
    libc.prctl(38, 1, 0, 0, 0)  # no new privileges
    assert libc.prctl(22, 2, struct.pack("HP", len(program), ctypes.addressof(code)), 0, 0) == 0


def test_retenu_works_and_says_what_is_missing(owner):
    owner.add(essay("Bees"))
    assert "warning: no Landlock" in owner.cli("run", preexec_fn=hide_landlock).stderr
    assert len(owner.notes()) == 1
    doctor = owner.cli("doctor", preexec_fn=hide_landlock).stdout
    assert "reader's confinement: missing: no Landlock" in doctor
    assert f"read {owner.home.vault}" in doctor  # so the self-test can fail


def test_the_setting_makes_it_fatal(owner):
    owner.set(REQUIRE_CONFINEMENT="true")
    owner.add(essay("Bees"))
    for command in (["run"], ["up"], ["preview", __file__], ["worker", "reader"], ["doctor"]):
        done = owner.cli(*command, code=1, preexec_fn=hide_landlock)
        assert "unconfined: no Landlock" in done.stdout + done.stderr
    assert owner.notes() == []
