"""One side's failure records: what went wrong with a deposit, and when to try it again."""

import functools
import json
import math
import os
import time
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from retenu.spool.reader_lanes import ReaderLane
from retenu.system import durable, untrusted_files
from retenu.system.errors import WAIT_UNTIL_MENDED, Code, Failure
from retenu.system.text import one_line

FORMAT = 2
DELAYS = (30, 120, 600, 3600, 6 * 3600)
MAX_ATTEMPTS = len(DELAYS) + 1
_ABSENT_DELAY = 5
MAX_RETRY_AFTER = 24 * 3600
_UNREADABLE = (ValueError, TypeError, KeyError, OverflowError, RecursionError)


@dataclass(frozen=True)
class FailureRecord:
    attempts: int = 0
    running: bool = False  # if it is true when no run is at work, the attempt was cut short
    held: bool = False
    code: str = ""
    message: str = ""
    due: float = 0
    handled_request_at: int = 0  # the time of the last request that an attempt was made for
    lane: ReaderLane = ReaderLane.QUICK  # where its next stage runs
    told_to_wait: bool = False  # the site sent Retry-After, which applies to its other links too
    waits_for_other_links: bool = False  # archived, but its file of links stays in the inbox

    def is_due(self, requested_at: int, by_hand: bool) -> bool:
        if self.waits_for_other_links:
            return False
        if self.running or requested_at > self.handled_request_at:
            return True
        if self.held:
            return False
        wait = self.due - time.time()
        # A wait longer than the one that was set means that the clock has been put back.
        return by_hand or wait <= 0 or wait > self._longest_wait() + 1

    def _longest_wait(self) -> float:
        if self.code == Code.CANCELLED:
            return math.inf
        if self.told_to_wait:
            return MAX_RETRY_AFTER
        return _delay(self.code, self.attempts)

    def begun(self, requested_at: int) -> "FailureRecord":
        return replace(
            self,
            attempts=self.attempts + 1,
            running=True,
            waits_for_other_links=False,
            handled_request_at=requested_at,
        )

    def failed(self, failure: Failure) -> "FailureRecord":
        attempts = self.attempts - (failure.code in WAIT_UNTIL_MENDED)
        held = failure.code not in WAIT_UNTIL_MENDED and (
            not failure.temporary or attempts >= MAX_ATTEMPTS
        )
        return replace(
            self,
            attempts=attempts,
            running=False,
            held=held,
            code=failure.code,
            message=one_line(failure.message),
            told_to_wait=failure.retry_after > 0,
            due=time.time() + max(_delay(failure.code, attempts), failure.retry_after),
        )


NO_RECORD = FailureRecord()


def _delay(code: str, attempts: int) -> int:
    return _ABSENT_DELAY if code in WAIT_UNTIL_MENDED else DELAYS[min(attempts, len(DELAYS)) - 1]


_STORED_AS = {"waits_for_other_links": "settled", "handled_request_at": "answered"}
_FIELD_TYPES = {key: type(value) for key, value in asdict(FailureRecord(due=0.0)).items()}


@functools.lru_cache(8)
def _known_records(folder: Path) -> dict[str, tuple[str, FailureRecord | None]]:
    """What this process has read, with each file's stamp: thousands of deposits may be held."""
    return {}


class FailureRecords:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def read(self) -> dict[str, FailureRecord]:
        known, records = _known_records(self.folder), {}
        with os.scandir(self.folder) as listing:
            entries = {entry.name: entry for entry in listing if entry.name.endswith(".json")}
        for name, entry in entries.items():
            try:
                stamp = untrusted_files.stamp(entry.stat(follow_symlinks=False))
            except FileNotFoundError:
                continue
            known_stamp, record = known.get(name, ("", None))
            if stamp != known_stamp:
                record = self._read(name)
                known[name] = stamp, record
            if record:
                records[name.removesuffix(".json")] = record
        for name in set(known) - entries.keys():
            known.pop(name, None)
        return records

    def get(self, id: str) -> FailureRecord:
        return self._read(f"{id}.json") or FailureRecord()

    def save(self, id: str, record: FailureRecord) -> None:
        fields = {_STORED_AS.get(key, key): value for key, value in vars(record).items()}
        data = json.dumps({"format": FORMAT, **fields}, indent=1).encode()
        durable.publish(self.folder / f"{id}.json", data, key=id, replace=True)

    def remove(self, id: str) -> None:
        (self.folder / f"{id}.json").unlink(missing_ok=True)

    def _read(self, name: str) -> FailureRecord | None:
        """A record that cannot be read counts as none, so the deposit is simply tried again."""
        try:
            with untrusted_files.open_regular(self.folder / name) as file:
                fields = json.loads(file.read(1 << 16))
            if fields["format"] > FORMAT:
                return _of_newer_format(
                    f"{self.folder / name} has format {fields['format']}, not {FORMAT}"
                )
            if fields["format"] == 1:
                fields["lane"] = ReaderLane.SLOW if fields["slow"] else ReaderLane.QUICK
            return FailureRecord(
                **{
                    key: kind(fields[_STORED_AS.get(key, key)])
                    for key, kind in _FIELD_TYPES.items()
                }
            )
        except (FileNotFoundError, untrusted_files.NotRegular, *_UNREADABLE):
            return None


def _of_newer_format(message: str) -> FailureRecord:
    """No request makes it due, since an attempt would overwrite what we cannot read."""
    return FailureRecord(
        held=True, code=Code.NEWER_FORMAT, message=one_line(message), handled_request_at=2**63
    )
