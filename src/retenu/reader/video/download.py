"""Copy a track into an open file. yt-dlp's own downloaders need a folder to write in."""

import re
import time
from collections.abc import Iterator
from typing import Any, BinaryIO
from urllib.parse import urljoin

from yt_dlp.aes import aes_cbc_decrypt_bytes, unpad_pkcs7  # type: ignore[import-untyped]
from yt_dlp.networking import Request  # type: ignore[import-untyped]
from yt_dlp.utils import parse_m3u8_attributes  # type: ignore[import-untyped]

from retenu.reader.video.tracks import Info
from retenu.system.errors import Code, Failure

_BLOCK_BYTES = 1 << 20
_MAX_WAIT_SECONDS = 600


def download(out: BinaryIO, downloader: Any, track: Info, limit: int) -> None:
    def check(size: int) -> None:
        if size > limit:
            raise Failure(Code.TOO_LARGE, f"the video's track is over {limit // 1_000_000:,} MB")

    check(track.get("filesize") or 0)
    _wait_until_available(track)
    size = 0
    for block in _Track(downloader, track).blocks():
        size += len(block)
        check(size)
        out.write(block)


def _wait_until_available(track: Info) -> None:
    """YouTube refuses a track until the advertisements before it would have ended."""
    seconds = (track.get("available_at") or 0) - time.time()
    if seconds > _MAX_WAIT_SECONDS:
        message = f"the site holds the video back for {seconds / 60:.0f} minutes"
        raise Failure(Code.FETCH_FAILED, message, temporary=True, retry_after=seconds)
    time.sleep(max(0, seconds))


class _Track:
    def __init__(self, downloader: Any, track: Info) -> None:
        self._downloader, self._track = downloader, track

    def blocks(self) -> Iterator[bytes]:
        track = self._track
        if track.get("data") is not None:
            yield track["data"].encode()
        elif fragments := track.get("fragments"):
            for fragment in fragments({}) if callable(fragments) else fragments:
                yield from self._get(
                    fragment.get("url") or urljoin(track["fragment_base_url"], fragment["path"])
                )
        elif (track.get("protocol") or "").startswith("m3u8"):
            yield from self._hls_segments(track["url"])
        elif size := (track.get("downloader_options") or {}).get("http_chunk_size"):
            yield from self._ranges(track["url"], size)
        else:
            yield from self._get(track["url"])

    def _open(self, url: str, start: int = 0, size: int = 0) -> Any:
        headers = {**(self._track.get("http_headers") or {}), "Accept-Encoding": "identity"}
        if size:
            headers["Range"] = f"bytes={start}-{start + size - 1}"
        return self._downloader.urlopen(Request(url, headers=headers))

    def _get(self, url: str, start: int = 0, size: int = 0) -> Iterator[bytes]:
        with self._open(url, start, size) as response:
            if size and response.status != 206:
                raise Failure(
                    Code.FETCH_FAILED, "the site did not send the part that was asked for"
                )
            yield from iter(lambda: response.read(_BLOCK_BYTES), b"")

    def _ranges(self, url: str, size: int) -> Iterator[bytes]:
        """Download in ranges, since some sites throttle a request for the whole file."""
        start, total = 0, 1
        while start < total:
            before = start
            with self._open(url, start, size) as response:
                whole = re.search(r"/(\d+)$", response.get_header("Content-Range", ""))
                total = int(whole[1]) if whole else 0
                while block := response.read(_BLOCK_BYTES):
                    start += len(block)
                    yield block
            if start == before:
                raise Failure(
                    Code.FETCH_FAILED, "the site stopped sending the track", temporary=True
                )

    def _hls_segments(self, url: str) -> Iterator[bytes]:
        """The segments of an HLS playlist, end to end."""
        with self._open(url) as response:
            url, lines = response.url, response.read().decode(errors="replace").splitlines()
        key, iv_hex, sequence, start, size = b"", "", 0, 0, 0
        for line in filter(None, map(str.strip, lines)):
            name, _, value = line.partition(":")
            if name == "#EXT-X-MEDIA-SEQUENCE":
                sequence = int(value)
            elif name == "#EXT-X-BYTERANGE":
                start, size = _byte_range(value, start)
            elif name == "#EXT-X-MAP":
                header = parse_m3u8_attributes(value)
                span = _byte_range(header.get("BYTERANGE", "0"), 0)
                yield from self._get(urljoin(url, header["URI"]), *span)
            elif name == "#EXT-X-KEY":
                key, iv_hex = self._key(url, parse_m3u8_attributes(value))
            elif not line.startswith("#"):
                blocks = self._get(urljoin(url, line), start, size)
                if key:
                    iv = (int(iv_hex, 16) if iv_hex else sequence).to_bytes(16)
                    yield unpad_pkcs7(aes_cbc_decrypt_bytes(b"".join(blocks), key, iv))
                else:
                    yield from blocks
                if self._track.get("ext") == "vtt":
                    yield b"\n\n"
                sequence, start, size = sequence + 1, start + size, 0

    def _key(self, url: str, settings: dict[str, str]) -> tuple[bytes, str]:
        if settings["METHOD"] == "NONE":
            return b"", ""
        if settings["METHOD"] != "AES-128" or settings.get("KEYFORMAT", "identity") != "identity":
            raise Failure(Code.BLOCKED, "the video is protected by DRM")
        return b"".join(self._get(urljoin(url, settings["URI"]))), settings.get("IV", "")


def _byte_range(value: str, following: int) -> tuple[int, int]:
    size, _, start = value.partition("@")
    return int(start) if start else following, int(size)
