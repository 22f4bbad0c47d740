"""Decode a picture and encode its pixels anew. This runs confined, with no network."""

import contextlib
import io
from typing import BinaryIO

from PIL import Image, ImageOps, UnidentifiedImageError

from retenu.spool.card import MAX_FIGURE_BYTES
from retenu.system.errors import Code, Failure

MAX_SIDE = 2_000
MAX_PIXELS = 80_000_000
_MIN_SIDE, _MIN_LONGER_SIDE = 32, 100  # anything smaller is an icon, a rule or a tracking pixel
_FORMATS = ("JPEG", "PNG", "GIF", "WEBP", "AVIF", "BMP", "TIFF", "JPEG2000")
_LOSSLESS_FORMATS = ("PNG", "GIF", "BMP")
_MAX_DRAWING_COLOURS = 4_096
_JPEG_QUALITY = 85
_PNG_EFFORT = 3  # the default takes twice as long, to save about a tenth


def open_picture(file: BinaryIO) -> Image.Image:
    """This reads only the header, so a picture that would fill the memory is never decoded."""
    too_large = Failure(Code.TOO_LARGE, f"it has more than {MAX_PIXELS:,} pixels")
    try:
        image = Image.open(file, formats=_FORMATS)
    except Image.DecompressionBombError:
        raise too_large from None
    except UnidentifiedImageError:
        raise Failure(Code.UNSUPPORTED, "it is not in a format that is kept") from None
    if image.width * image.height > MAX_PIXELS:
        raise too_large
    return image


def encode(image: Image.Image) -> bytes | None:
    """A PNG or a JPEG with no metadata, or None if the picture is too small to be a figure."""
    if min(image.size) < _MIN_SIDE or max(image.size) < _MIN_LONGER_SIDE:
        return None
    pixels = _pixels(image)
    is_photograph = image.format == "JPEG" or (
        image.format not in _LOSSLESS_FORMATS and not pixels.getcolors(_MAX_DRAWING_COLOURS)
    )
    if not is_photograph:
        png = _saved(pixels, "PNG", compress_level=_PNG_EFFORT)
        if len(png) <= MAX_FIGURE_BYTES:
            return png
    return _saved(pixels, "JPEG", quality=_JPEG_QUALITY)


def _pixels(image: Image.Image) -> Image.Image:
    """The first frame, upright, in RGB and within `MAX_SIDE`."""
    scale = min(1, MAX_SIDE / max(image.size))
    image.draft(None, (round(image.width * scale) or 1, round(image.height * scale) or 1))
    image.load()
    with contextlib.suppress(SyntaxError, ValueError, TypeError):  # its EXIF data is damaged
        ImageOps.exif_transpose(image, in_place=True)
    if image.mode.startswith("I;16"):  # converting would clip it to white
        image = image.convert("I").point(lambda value: value * (1 / 256))
    image = image.convert("RGBA" if image.has_transparency_data else "RGB")
    image.thumbnail((MAX_SIDE, MAX_SIDE))
    # A new image has none of the old one's metadata.
    pixels = Image.new("RGB", image.size, _background(image))
    pixels.paste(image, mask=image if image.mode == "RGBA" else None)
    return pixels


def _background(image: Image.Image) -> str:
    """A transparent drawing would vanish in a dark theme, or in a light one if it is all light."""
    if image.mode != "RGBA":
        return "white"
    shades = image.convert("L").histogram(image.getchannel("A"))
    return "white" if any(shades[:224]) else "black"


def _saved(image: Image.Image, format: str, **options: int) -> bytes:
    image.save(file := io.BytesIO(), format, **options)
    return file.getvalue()
