"""Get a picture out of the file that holds it. This runs confined, with no network."""

import base64
import io
from itertools import islice
from typing import BinaryIO
from urllib.parse import unquote_to_bytes

from PIL import Image

from retenu.reader.figures.encode import MAX_SIDE, open_picture
from retenu.reader.sources.input import Raw
from retenu.reader.sources.pictures import Picture, Scheme
from retenu.system.errors import Code, Failure

_PIXELS_PER_POINT = 200 / 72


def extract(file: BinaryIO, picture: Picture) -> Image.Image:
    """`file` is the source, or the download of a picture that is on the web."""
    scheme, _, place = picture.origin.partition(":")
    match scheme:
        case Scheme.PDF:
            return _render_area(file, *map(int, place.split(",")))
        case Scheme.ZIP:
            from retenu.reader.sources.office.zip_package import Package

            file = io.BytesIO(Package(Raw(file)).read(place))
        case Scheme.MIME:
            from retenu.reader.sources.mail import content, parse_message

            parts = parse_message(file.read()).walk()
            file = io.BytesIO(content(next(islice(parts, int(place), None))))
        case Scheme.DATA:
            file = io.BytesIO(_data(picture.data_address))
    return open_picture(file)


def _data(address: str | None) -> bytes:
    if address is None:
        raise Failure(Code.TOO_LARGE, "the page holds too many bytes of pictures")
    kind, _, payload = address.partition(",")
    data = unquote_to_bytes(payload)
    # Browsers accept base64 without its padding, and Python ignores any extra.
    return base64.b64decode(data + b"==") if kind.lower().endswith("base64") else data


def _render_area(
    file: BinaryIO, number: int, left: int, top: int, right: int, bottom: int
) -> Image.Image:
    """Rendering shows a picture as the page does: masked, turned, and with its labels."""
    import pypdfium2  # type: ignore[import-untyped]

    page = pypdfium2.PdfDocument(file)[number - 1]
    width, height = page.get_size()
    scale = min(_PIXELS_PER_POINT, MAX_SIDE / max(right - left, bottom - top))
    margins = (left, max(0, height - bottom), max(0, width - right), top)
    image: Image.Image = page.render(scale=scale, crop=margins).to_pil()
    return image
