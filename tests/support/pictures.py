"""Pictures made for a test, and the figures that a deposit ends with."""

import base64
import io
import random

from PIL import Image

from retenu.filer.archived_card import load_archived_card


def encoded(image, format="PNG", **options):
    image.save(file := io.BytesIO(), format, **options)
    return file.getvalue()


def picture(colour="red", size=(200, 120), format="PNG", **options):
    return encoded(Image.new("RGB", size, colour), format, **options)


def photograph(seed, size=(1200, 800)):
    """A JPEG with about as much detail as a real one."""
    small = (size[0] // 8, size[1] // 8)
    noise = Image.frombytes("RGB", small, random.Random(seed).randbytes(3 * small[0] * small[1]))
    return encoded(noise.resize(size, Image.Resampling.BICUBIC), "JPEG", quality=80)


def data_address(content):
    return f"data:image/png;base64,{base64.b64encode(content).decode()}"


def filed_card(owner):
    assert owner.kinds() == ["filed"]
    (folder,) = owner.archives()
    return load_archived_card(folder)


def shown(card, length=12):
    """Each figure's middle pixel, its caption, and the text that follows it."""

    def middle(figure):
        image = Image.open(io.BytesIO(card.pictures[figure.file]))
        return image.getpixel((image.width // 2, image.height // 2))

    text = card.document.text
    return [(middle(f), f.caption, text[f.offset :][:length]) for f in card.document.figures]
