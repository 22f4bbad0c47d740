"""Read the text in a picture: a scan, a screenshot, a photograph of a page."""

import re

from PIL import Image, ImageOps

from retenu.reader.detour import Detour
from retenu.reader.sources import ocr
from retenu.reader.sources.clean_text import field
from retenu.reader.sources.input import Raw
from retenu.reader.sources.pdf.headings import scanned_title
from retenu.reader.sources.pdf.line import MAX_PAGES, Page
from retenu.reader.sources.pdf.paragraphs import group_paragraphs
from retenu.reader.sources.pdf.render import format_page_numbers, to_markdown
from retenu.spool.card import Document
from retenu.system.errors import Code, Failure

_FORMATS = ("PNG", "JPEG", "TIFF", "WEBP", "GIF", "BMP", "JPEG2000", "AVIF")
_HEIC = re.compile(rb"....ftyp(?:hei[cx]|mif1)", re.S)
_MAX_PIXELS = 80_000_000
# Smaller pictures are enlarged, since their letters are often too small for Tesseract.
_SMALL_SIDE = 1_400
_MAX_OCR_PIXELS = 18_000_000


def read_image(raw: Raw) -> Document | Detour:
    try:
        with Image.open(raw.file, formats=_FORMATS) as image:
            pages = _recognise_pages(image, raw)
    except Image.DecompressionBombError as error:
        raise Failure(Code.TOO_LARGE, str(error)) from error
    except (OSError, SyntaxError, ValueError, EOFError) as error:
        if _HEIC.match(raw.read(12)):
            raise Failure(Code.UNSUPPORTED, "it is a HEIC picture; export it as JPEG") from error
        raise Failure(Code.CORRUPT, str(error)) from error
    if isinstance(pages, Detour):
        return pages
    paragraphs = group_paragraphs(pages)
    text, marks = to_markdown(paragraphs)
    if not text:
        raise Failure(Code.EMPTY, "no text was recognised in the picture")
    blank = [page.number for page in pages if not page.lines]
    unclear = [page.number for page in pages if page.lines and page.has_unclear_text]
    unread = {"where no text was recognised": blank, ocr.UNCLEAR: unclear}
    return Document(
        kind="document",
        text=text,
        title=field(scanned_title(paragraphs)),
        marks=marks if len(pages) > 1 else (),
        unread=tuple(f"{format_page_numbers(on)}, {why}" for why, on in unread.items() if on),
    )


def _recognise_pages(image: Image.Image, raw: Raw) -> list[Page] | Detour:
    # Only a TIFF's frames are pages. In other formats they are an animation.
    count = getattr(image, "n_frames", 1) if image.format == "TIFF" else 1
    if count > MAX_PAGES:
        raise Failure(Code.TOO_LARGE, f"it has {count:,} pages; the limit is {MAX_PAGES:,}")
    if not (installed := ocr.languages()):
        raise Failure(Code.MISSING_TOOL, f"reading a picture needs Tesseract; {ocr.INSTALL_ADVICE}")
    if detour := ocr.detour_if_slow(count, raw):
        return detour
    pages = []
    for index in range(count):
        image.seek(index)
        picture = _prepared(image)
        pages.append(Page(index + 1, picture.height, *ocr.recognise(picture, installed)))
    return pages


def _prepared(image: Image.Image) -> Image.Image:
    """Make the picture upright, grey, opaque, and of a size that Tesseract reads well."""
    if image.width * image.height > _MAX_PIXELS:
        raise Failure(Code.TOO_LARGE, f"the picture has more than {_MAX_PIXELS:,} pixels")
    image = ImageOps.exif_transpose(image)
    if image.mode.startswith("I;16"):  # converting would clip it to white
        image = image.convert("I").point(lambda value: value * (1 / 256))
    if image.has_transparency_data:
        image = _on_contrasting_background(image.convert("RGBA"))
    scale = min(
        2 if max(image.size) < _SMALL_SIDE else 1,
        (_MAX_OCR_PIXELS / (image.width * image.height)) ** 0.5,
        30_000 / max(image.size),  # Tesseract's own limit is just above
    )
    size = (max(1, round(image.width * scale)), max(1, round(image.height * scale)))
    return image.convert("L").resize(size, Image.Resampling.LANCZOS)


def _on_contrasting_background(image: Image.Image) -> Image.Image:
    grey, opacity = image.convert("L"), image.getchannel("A")
    is_all_light = not any(grey.histogram(opacity)[:128])
    return Image.composite(grey, Image.new("L", image.size, 0 if is_all_light else 255), opacity)
