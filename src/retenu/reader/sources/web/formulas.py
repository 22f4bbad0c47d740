"""Replace each formula, with all its renderings, by one <tex> element that holds its TeX."""

import re
from urllib.parse import unquote

from lxml import etree
from lxml.html import HtmlElement

from retenu.reader.sources.clean_text import collapse_spaces
from retenu.reader.sources.mathml import tidy_tex, to_tex

TEX_TAG = "tex"
_SOURCE_TAGS = ("math", "m:math", "mml:math", "script", "img", "mjx-container")
_SOURCE_ATTRIBUTES = ("data-tex", "data-latex", "data-math", "data-formula")
# Elements that hold one formula several times: as MathML, as styled text, as a picture.
_WRAPPERS = frozenset(
    """katex katex-display mwe-math-element MathJax MathJax_Display MathJax_SVG MathJax_CHTML
    MathJax_SVG_Display MJXc-display MathJax_MathML""".split()  # noqa: SIM905
)
_MAX_WRAPPER_DEPTH = 5
_DISPLAY_CLASS = re.compile(r"[-_]display\b|\bdisplay\b|-block\b", re.I)
_PICTURE_CLASS = re.compile(r"(?<![a-z])(?:(?:la)?tex|math|equation|formula|eqn)(?![a-z])", re.I)
_PICTURE_SERVICE = re.compile(
    r"latex\.php|codecogs\.com|/math/render/|m(?:ath|ime)tex|quicklatex|[?&]cht=tx|[?&]tex="
    r"|/render/math|upmath\.me|/_images/math/"
)
_TEX_IN_ADDRESS = re.compile(r"[?&](?:latex|tex|chl|math)=([^&]+)|(?:\.latex|\.image|\.cgi)\?(.+)")
# A backslash after a colon or before a file's name is a path on Windows.
_TEX_COMMAND = re.compile(r"^(?!.*:\\)(?!.*\.[a-z]{3,4}$).*?\\[a-zA-Z]{2}|[_^]\{|^\$.+\$$", re.S)
_PROSE = re.compile(r"(?<![\\\w{])[^\W\d_]{3,} [^\W\d_]{3,}|\.(?:png|gif|jpe?g|svg)$")
_NOT_READ = "[formula not read]"


def unread_formulas(markdown: str) -> list[str]:
    count = markdown.count(_NOT_READ)
    what = "a formula" if count == 1 else f"{count} formulas"
    return [f"{what} that the page has only as a drawing"] if count else []


def replace_formulas(root: HtmlElement, classes: set[str]) -> None:
    sources = list(root.iter(*_SOURCE_TAGS))
    if any("math" in name or "katex" in name for name in classes):
        sources[:0] = root.xpath("|".join(f"//@{name}/.." for name in _SOURCE_ATTRIBUTES))
    # MathJax 2 draws a formula just before the script that holds it, and the script is exact.
    for script in (source for source in sources if _is_tex_script(source)):
        drawing = script.getprevious()
        while drawing is not None and _is_mathjax_drawing(drawing):
            drawing.clear(keep_tail=True)
            drawing.tag = "replaced"
            drawing = drawing.getprevious()
    for source in sources:
        if tex := _tex(source):
            _replace(source, tex)
    # MathJax 3 can be told to write no MathML, and its drawing has no text.
    for drawing in (source for source in sources if source.tag == "mjx-container"):
        if not drawing.text_content().strip():
            drawing.text = _NOT_READ
    if not classes.isdisjoint(_WRAPPERS | {"MathJax_Preview"}):
        etree.strip_elements(root, "replaced", with_tail=False)
        _keep_drawings_without_source(root)


def _tex(source: HtmlElement) -> str:
    if source.tag == "img":
        return _picture_tex(source)
    if source.tag == "script":
        if source.get("type", "").startswith("math/mml") and source.text:
            return to_tex(etree.HTML(f"<p>{source.text}")[0][0])
        text = (
            re.sub(r"%? ?(?:<!\[CDATA\[|\]\]>)", "", source.text or "")
            if _is_tex_script(source)
            else ""
        )
        return tidy_tex(text) if text else ""
    for name in _SOURCE_ATTRIBUTES:
        # Inside <math>, MathJax 4 gives each part such an attribute.
        if source.get(name) and next(source.iterancestors("math"), None) is None:
            return tidy_tex(source.get(name, ""))
    return to_tex(source) if source.tag.endswith("math") else ""


def _picture_tex(picture: HtmlElement) -> str:
    alt, address = picture.get("alt", "").strip(), picture.get("src", "")[:2_000]
    # Testing for a word first spares most pictures the slower patterns.
    if ("tex" in address or "math" in address or "=tx" in address) and _PICTURE_SERVICE.search(
        address
    ):
        if (not alt or _PROSE.search(alt)) and (found := _TEX_IN_ADDRESS.search(address)):
            return tidy_tex(unquote(found[1].replace("+", " ") if found[1] else found[2]))
        return tidy_tex(alt)
    if not alt:  # other services take the TeX as the last part of the address
        name = unquote(address.rpartition("/")[2].rpartition("?")[2]) if "%5C" in address else ""
        return tidy_tex(name) if "{" in name and _TEX_COMMAND.search(name) else ""
    parent = picture.getparent()
    names = f"{picture.get('class', '')} {'' if parent is None else parent.get('class', '')}"
    is_formula = (any(sign in alt for sign in "\\{$") and _TEX_COMMAND.search(alt)) or (
        _PICTURE_CLASS.search(names) and (not _PROSE.search(alt) or "=" in alt)
    )
    return tidy_tex(alt) if is_formula else ""


def _replace(source: HtmlElement, tex: str) -> None:
    holders = [source]
    for _, ancestor in zip(range(_MAX_WRAPPER_DEPTH), source.iterancestors(), strict=False):
        names = ancestor.get("class", "").split()
        is_wrapper = ancestor.tag == "mjx-container" or not _WRAPPERS.isdisjoint(names)
        if is_wrapper and len(ancestor.findall(".//math")) <= 1:
            holders.append(ancestor)
    is_display = tex.startswith((r"\begin{align", r"\begin{equation")) or any(
        holder.get("display") in ("block", "true")
        or "mode=display" in holder.get("type", "")
        or (holder.tag != "img" and _DISPLAY_CLASS.search(holder.get("class", "")))
        for holder in holders
    )
    formula = holders[-1]
    formula.clear(keep_tail=True)
    formula.tag, formula.text = TEX_TAG, tex
    if is_display:
        formula.set("display", "block")


def _keep_drawings_without_source(root: HtmlElement) -> None:
    """KaTeX can be told to write no MathML. Its drawing is then all there is to read."""
    for drawing in root.xpath("//span[@class='katex-html']"):
        # The pieces are placed by CSS, so keep them apart: "10 6" is not "106".
        text = collapse_spaces(" ".join(map(str, drawing.itertext())))
        drawing.clear(keep_tail=True)
        drawing.text = text


def _is_tex_script(element: HtmlElement) -> bool:
    kind: str = element.get("type", "") if element.tag == "script" else ""
    return kind.startswith(("math/tex", "math/ascii"))


def _is_mathjax_drawing(element: HtmlElement) -> bool:
    is_drawing = "MathJax" in element.get("class", "") or "MJXc" in element.get("class", "")
    return is_drawing and not (element.tail or "").strip()
