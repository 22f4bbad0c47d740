"""Read a web page: its main text as Markdown, and its metadata."""

import io

from lxml.html import HtmlElement

from retenu.reader.sources.clean_text import field
from retenu.reader.sources.input import Raw
from retenu.reader.sources.web import blocked_pages
from retenu.reader.sources.web.article import main_blocks
from retenu.reader.sources.web.blocks import Block, BlockKind, split_blocks
from retenu.reader.sources.web.embedded import read as embedded
from retenu.reader.sources.web.embedded.scripts import Scripts
from retenu.reader.sources.web.formulas import unread_formulas
from retenu.reader.sources.web.markup import normalise_markup
from retenu.reader.sources.web.metadata import declarations, known_address, read_metadata
from retenu.reader.sources.web.pictures import Places, article_pictures
from retenu.reader.sources.web.render import to_markdown
from retenu.reader.sources.web.threads.find import find_thread
from retenu.reader.sources.web.tree import parse, strip_unseen
from retenu.reader.sources.web.unread import declared_access, unread_parts
from retenu.spool.card import Document
from retenu.system.errors import Code, Failure

# The page is short and has a menu, so that trafilatura tries all its fallbacks. Its elements have
# an id and a class, because trafilatura compiles its patterns for those only when it meets one.
# It has an address, a link and a picture, as most real pages do.
_SAMPLE = """<html lang="fr"><title>Les abeilles | Carnet</title>
<link rel="canonical" href="https://example.org/abeilles"><nav><a href="/">Accueil</a></nav>
<div id="a" class="a"><div id="b" class="b"><h1>Les abeilles</h1></div></div>
<p class="author">Anne Roy</p><p class="date">3 février 2020</p>
<p>Une abeille qui a trouvé des fleurs <a href="/danse">danse</a>, et les autres suivent.</p>
<img src="/ruche.jpg" width="800" alt="Une ruche"><pre>danse()</pre>"""


def read_html(raw: Raw) -> Document:
    document = _read(raw, known_address(raw))
    unread = (*document.unread, *unread_formulas(document.text))
    return document.model_copy(update={"unread": unread})


def _read(raw: Raw, url: str | None) -> Document:
    data = raw.read()
    root = parse(data, raw.content_type)
    scripts = Scripts(root)
    if thread := find_thread(data, root, scripts, url):
        return thread.as_document(_metadata_only(raw, root))
    titles = embedded.page_titles(root)
    try:
        shown = _read_shown(raw, root, url)
    except Failure as refusal:
        if found := embedded.instead_of(refusal, scripts, titles, url):
            # Reading has stripped the tree of its title and its scripts.
            return found.as_document(_metadata_only(raw, parse(data, raw.content_type)))
        raise
    found = embedded.complete(scripts, shown.text, titles, url)
    if not found:
        return shown
    raw.pictures.clear()  # their places are in the text that is being replaced
    return found.as_document(shown)


def _metadata_only(raw: Raw, root: HtmlElement) -> Document:
    blocks = [Block(root.find("body"), BlockKind.TEXT, "")]  # no block of the page is its text
    metadata = read_metadata(raw, declarations(root), root, blocks, kept=blocks)
    return Document(kind="page", text="", **metadata._asdict())


def _read_shown(raw: Raw, root: HtmlElement, url: str | None) -> Document:
    declared = declarations(root)
    access = declared_access(root)
    tab_title = field(root.findtext(".//title") or "")
    has_scripts = root.find(".//script") is not None
    fallbacks = blocked_pages.fallback_blocks(root)
    normalise_markup(root, url)
    strip_unseen(root)
    places: Places = {}
    blocks = split_blocks(root, places if raw.wants_pictures else None)
    kept = main_blocks(root, blocks)

    headline = [block.text for block in blocks if block.element.tag == "h1"][:1]
    asks_password = root.find(".//input[@type='password']") is not None
    visible = kept or blocks + fallbacks
    if blocked_page := blocked_pages.identify([tab_title, *headline], visible, asks_password):
        title_note = f" ({tab_title})" if tab_title else ""
        raise Failure(
            Code.BLOCKED, f"the site gave {blocked_page}{title_note} instead of the content"
        )
    if blocked_pages.only_asks_for_javascript(kept) or (has_scripts and not kept):
        raise Failure(Code.EMPTY, "the page has no text; it seems to need JavaScript")
    if not kept:
        raise Failure(Code.EMPTY, "the page has no text")

    metadata = read_metadata(raw, declared, root, blocks, kept)
    starts: dict[Block, int] = {}
    text = to_markdown(kept, starts=starts)
    raw.pictures.extend(article_pictures(places, blocks, starts))
    return Document(
        kind="page",
        text=text,
        unread=unread_parts(access, blocks, kept, url),
        title=metadata.title,
        author=metadata.author,
        published=metadata.published,
        lang=metadata.lang,
        saved_from=metadata.saved_from,
    )


def warm_up() -> None:
    """Read a sample page before the fork, to run its lazy imports and compile its patterns."""
    read_html(Raw(io.BytesIO(_SAMPLE.encode("cp1252"))))
