"""What keeping a page's pictures adds to the time from `retenu add` to the note."""

import contextlib
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from benchmarks.speed.latency import ROUNDS, time_deposit
from benchmarks.speed.report import judge
from support.owner import Owner
from support.pictures import photograph
from support.service import Service
from support.web import Web, page

PICTURES = 3  # on each page


def measure(folder: Path, _: Iterator[bytes]) -> None:
    """The pages are always made up, since the pictures of real ones must never be fetched."""
    with contextlib.closing(Web()) as web:
        links = [_serve_page(web, number) for number in range(ROUNDS + 1)]
        keep, none = (
            Owner(folder / setting / "home", ALLOW_HOSTS=web.host, FIGURES=setting)
            for setting in ("keep", "none")
        )
        with Service(keep) as first, Service(none) as second:
            pairs = [
                (time_deposit(keep, first.api, link), time_deposit(none, second.api, link))
                for link in links
            ]
    kept = len(list(keep.home.archive.glob("*/*/figure-*")))
    assert kept == PICTURES * len(links), f"only {kept} pictures were kept"
    with_them, without = map(median, zip(*pairs[1:], strict=True))  # the first warms the caches
    detail = f"median {with_them:.2f} s against {without:.2f} s"
    judge(f"with {PICTURES} photographs, times as long", with_them / without, 1.2, detail)


def _serve_page(web: Web, number: int) -> str:
    names = [f"/{number}-{each}.jpg" for each in range(PICTURES)]
    images = "".join(f'<img src="{web.serve(x, photograph(x), "image/jpeg")}">' for x in names)
    return web.serve(f"/{number}", page(f"Article {number}", extra=images))
