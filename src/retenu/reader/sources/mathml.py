"""Write MathML as TeX. Greek letters and operators stay as the Unicode signs that they are."""

import re
from itertools import zip_longest

from lxml.etree import _Element as Element

from retenu.reader.sources.clean_text import collapse_spaces

_MAX_DEPTH = 100
_TEX_ENCODING = re.compile(r"\b(?:la)?tex\b", re.I)
_UNSEEN = ("annotation", "annotation-xml", "mphantom", "none", "mprescripts")
_FUNCTIONS = re.compile(r"(?:arc)?(?:sin|cos|tan)|sinh|cosh|tanh|cot|log|ln|exp|lim|max|min|det")
_SIGNS = str.maketrans(
    {sign: f"\\{sign}" for sign in "{}%#&$_"}
    | {"\\": r"\backslash ", "−": "-", "∑": r"\sum ", "∏": r"\prod ", "∫": r"\int "}
    | dict.fromkeys("\u2061\u2062\u2063", "")  # invisible application, times and comma
    | {"\u2064": "+"}  # the invisible plus of a mixed fraction
)
_ACCENTS = {
    **dict.fromkeys("^ˆ\u0302", "hat"),
    **dict.fromkeys("~˜\u0303", "tilde"),
    **dict.fromkeys("¯‾―\u0304", "overline"),
    **dict.fromkeys("→\u20d7", "vec"),
    **dict.fromkeys("˙\u0307", "dot"),
    **dict.fromkeys("¨\u0308", "ddot"),
    "⏞": "overbrace",
}
_FONTS = {"bold": "mathbf", "double-struck": "mathbb", "script": "mathcal", "fraktur": "mathfrak"}
# The operators of content MathML that are written between their arguments.
_INFIX = {"plus": "+", "minus": "-", "times": "×", "divide": "/", "eq": "=", "lt": "<", "gt": ">"}


def to_tex(element: Element) -> str:
    """The TeX of a <math> element, from XML or HTML, on one line and without dollars.

    The author's own TeX is preferred, where the element carries it.
    """
    for child in element.iter():
        is_tex = _name(child) == "annotation" and _TEX_ENCODING.search(child.get("encoding", "tex"))
        if is_tex and _text(child) and _annotates_all(child, element):
            return tidy_tex(_text(child, collapse=False))
    # The alternative text is TeX on some sites, and spoken words or "Math input" on others.
    alternative = element.get("alttext", "")
    if re.search(r"[\\^_=]", alternative):
        return tidy_tex(alternative)
    return collapse_spaces(_convert(element, 0) or alternative)


def tidy_tex(tex: str) -> str:
    """Put TeX on one line, without its comments, its delimiters or Wikipedia's wrapper."""
    tex = collapse_spaces(re.sub(r"(?<!\\)%.*\n", "", tex))
    wrapped = re.fullmatch(
        r"\{\\(?:display|text)style (.*)\}|\$\$(.*)\$\$|\$(.*)\$|\\\((.*)\\\)|\\\[(.*)\\\]", tex
    )
    return wrapped[wrapped.lastindex or 0].strip() if wrapped else tex


def _annotates_all(annotation: Element, formula: Element) -> bool:
    parent = annotation.getparent()
    return parent is formula or (len(formula) == 1 and parent is formula[0])


def _convert(element: Element, depth: int) -> str:
    name = _name(element)
    if not name or name in _UNSEEN:
        return ""
    if name in ("mi", "mn", "mo", "mtext", "ms") or not len(element) or depth > _MAX_DEPTH:
        return _token(element)
    children = [child for child in element if _name(child)]
    parts = [_convert(child, depth + 1) for child in children]
    match name, parts:
        case "mfrac", [above, below]:
            has_no_bar = re.fullmatch(r"0[a-z]*", element.get("linethickness", ""))
            return rf"{{{above} \atop {below}}}" if has_no_bar else rf"\frac{{{above}}}{{{below}}}"
        case "msqrt", _:
            return rf"\sqrt{{{_join(parts)}}}"
        case "mroot", [base, degree]:
            return rf"\sqrt[{degree}]{{{base}}}"
        case "mover", [base, _] if _text(children[1]) in _ACCENTS:
            return rf"\{_ACCENTS[_text(children[1])]}{{{base}}}"
        case "msup" | "mover", [base, above]:
            return _scripts(base, "", above)
        case "msub" | "munder", [base, below]:
            return _scripts(base, below, "")
        case "msubsup" | "munderover", [base, below, above]:
            return _scripts(base, below, above)
        case "mmultiscripts", [base, *_]:
            names = [*map(_name, children), "mprescripts"]
            split = names.index("mprescripts")
            return _script_pairs("", parts[split + 1 :]) + _script_pairs(base, parts[1:split])
        case "mfenced", _:
            separator = element.get("separators", ",").strip()[:1]
            fenced = element.get("open", "("), element.get("close", ")")
            return fenced[0].translate(_SIGNS) + separator.join(parts) + fenced[1].translate(_SIGNS)
        case "menclose", _ if "strike" in element.get("notation", ""):
            return rf"\cancel{{{_join(parts)}}}"
        case "mtable", _:
            return r"\begin{matrix} " + r" \\ ".join(parts) + r" \end{matrix}"
        case "mtr" | "mlabeledtr", _:
            return " & ".join(parts)
        case "semantics" | "maction", [shown, *_]:
            return shown
        case "apply", [function, *arguments]:
            return _application(_name(children[0]), function, arguments)
    return _join([_own_text(element.text), *parts])


def _token(element: Element) -> str:
    name, text = _name(element), _text(element).translate(_SIGNS)
    if name == "mspace":
        return " "
    if name in ("mtext", "ms") and text:
        spaced = re.sub(r"\s+", " ", _text(element, collapse=False))
        return rf"\text{{{spaced.translate(_SIGNS)}}}"
    if _FUNCTIONS.fullmatch(text):
        return f"\\{text} "
    if font := _FONTS.get(element.get("mathvariant", "")):
        return rf"\{font}{{{text}}}"
    return rf"\mathrm{{{text}}}" if name == "mi" and len(text) > 1 and text.isalpha() else text


def _application(operator: str, function: str, arguments: list[str]) -> str:
    if operator == "power" and len(arguments) == 2:
        return _scripts(arguments[0], "", arguments[1])
    if operator in _INFIX and len(arguments) > 1:
        return f"({_INFIX[operator].join(arguments)})"
    return (function or rf"\operatorname{{{operator}}}") + f"({','.join(arguments)})"


def _scripts(base: str, below: str, above: str) -> str:
    base = base.strip()
    if not re.fullmatch(r".|[\d.]+|\\[a-zA-Z]+(?:\{\w+\})?|\([^()]*\)", base):
        base = f"{{{base}}}"
    return base + (f"_{{{below}}}" if below else "") + (f"^{{{above}}}" if above else "")


def _script_pairs(base: str, scripts: list[str]) -> str:
    pairs = zip_longest(scripts[::2], scripts[1::2], fillvalue="")
    return "".join(_scripts("" if n else base, *pair) for n, pair in enumerate(pairs)) or base


def _join(parts: list[str]) -> str:
    """Two numbers side by side are kept apart, so that they do not read as one."""
    joined = [""]
    for part in filter(None, parts):
        joined.append(rf"\,{part}" if joined[-1][-1:].isdigit() and part[0].isdigit() else part)
    return "".join(joined)


def _name(element: Element) -> str:
    """The tag without its namespace or prefix. A comment has none."""
    return re.split("[}:]", element.tag)[-1] if isinstance(element.tag, str) else ""


def _own_text(text: str | None) -> str:
    return collapse_spaces(text or "").translate(_SIGNS)


def _text(element: Element, collapse: bool = True) -> str:
    text = "".join(map(str, element.itertext()))
    return collapse_spaces(text) if collapse else text
