"""Find the pictures of a Word paragraph or of a slide."""

from retenu.reader.sources.markdown_builder import MarkdownBuilder
from retenu.reader.sources.office.zip_package import Element, Link, attribute, tag
from retenu.reader.sources.pictures import Scheme

_NOT_SHOWN = ("{*}del", "{*}moveFrom", "{*}bg", "{*}buBlip", "{*}object", "{*}oleObj")


def add_pictures(builder: MarkdownBuilder, links: dict[str, Link], parent: Element) -> None:
    for image in parent.iter("{*}blip", "{*}imagedata"):
        link = links.get(attribute(image, "embed") or attribute(image, "id"))
        if link and next(image.iterancestors(*_NOT_SHOWN), None) is None:
            builder.picture(Scheme.ZIP.origin(link.part), _description(image))


def _description(image: Element) -> str:
    for frame in image.iterancestors("{*}pic", "{*}inline", "{*}anchor"):
        properties = frame.find("*/{*}cNvPr" if tag(frame) == "pic" else "{*}docPr")
        if description := attribute(properties, "descr") or attribute(properties, "title"):
            return description
    return attribute(image, "title")
