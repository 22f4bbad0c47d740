"""The summariser that needs no model."""

from retenu.spool.card import Document, Synthesis
from retenu.spool.markdown import plain


def summarise(document: Document) -> Synthesis:
    return Synthesis(method="excerpts", summary=plain(document.text[:400]), lang=document.lang)
