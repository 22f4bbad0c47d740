"""Download one picture of a page. This runs confined, like `download.py`."""

import contextlib
from typing import BinaryIO

from retenu.reader.fetch.download import MAX_REDIRECTS, body_chunks, web_client
from retenu.reader.fetch.http_status import check_status
from retenu.system.errors import Code, Failure

MAX_PICTURE_BYTES = 20 << 20
_ACCEPT = "image/png,image/jpeg,image/webp,image/*;q=0.8"


def download_picture(out: BinaryIO, url: str, contact: str | None) -> None:
    with web_client(contact) as client:
        request = client.build_request("GET", url, headers={"Accept": _ACCEPT})
        for _ in range(MAX_REDIRECTS + 1):
            with contextlib.closing(client.send(request, stream=True)) as response:
                if not response.next_request:
                    check_status(response, contact)
                    out.writelines(body_chunks(response, MAX_PICTURE_BYTES))
                    return
                request = response.next_request
    raise Failure(Code.FETCH_FAILED, f"there are more than {MAX_REDIRECTS} redirects")
