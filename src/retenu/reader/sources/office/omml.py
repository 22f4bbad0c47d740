"""Write an Office equation (OMML) as TeX."""

import re

from retenu.reader.sources.office.runs import Run, formula
from retenu.reader.sources.office.zip_package import Element, attribute, tag

# In a template, a name in angle brackets stands for the child of that name.
_TEMPLATES = {
    "f": r"\frac{<num>}{<den>}",
    "sPre": "{}_{<sub>}^{<sup>}<e>",
    "limUpp": r"\overset{<lim>}{<e>}",
    "borderBox": r"\boxed{<e>}",
    "func": "<fName>{<e>}",
}
_OPERATORS = {
    "∑": "sum",
    "∏": "prod",
    "∐": "coprod",
    "∫": "int",
    "∬": "iint",
    "∭": "iiint",
    "∮": "oint",
    "⋃": "bigcup",
    "⋂": "bigcap",
    "⋁": "bigvee",
    "⋀": "bigwedge",
}
_ACCENTS = {
    "\u0300": "grave",
    "\u0301": "acute",
    "\u0302": "hat",
    "\u0303": "tilde",
    "\u0304": "bar",
    "\u0305": "bar",
    "\u0306": "breve",
    "\u0307": "dot",
    "\u0308": "ddot",
    "\u030c": "check",
    "\u20d7": "vec",
    "‾": "bar",
    "¯": "bar",
    "⏞": "overbrace",
    "⏟": "underbrace",
}
_ALPHABETS = {"double-struck": "mathbb", "script": "mathcal", "fraktur": "mathfrak"}
_FUNCTION = re.compile("(?:arc)?(?:sin|cos|tan)|(?:sin|cos|tan)h|cot|log|ln|exp|lim|min|max|det")
_NEEDS_NO_BRACES = re.compile(r"\w+|\\[a-z]+ |\(.*\)|\[.*\]")
_RESERVED = re.compile(r"[{}%$#_]")
_OFF = ("0", "false", "off")


def equation_runs(element: Element) -> list[Run]:
    """An inline formula, or those of an `oMathPara`, each on its own line."""
    if tag(element) != "oMathPara":
        return [formula(_tex(element))]
    lines = element.iter("{*}oMath")
    return [run for line in lines for run in (Run("\n\n"), formula(_tex(line), True), Run("\n\n"))]


def _tex(element: Element | None) -> str:
    if element is None:
        return ""

    def part(name: str) -> str:
        return _tex(element.find(f"{{*}}{name}"))

    def parts(parent: Element = element) -> list[str]:
        return list(map(_tex, parent.iterfind("{*}e")))

    def scripts() -> str:
        both = (("_", part("sub")), ("^", part("sup")))
        return "".join(f"{mark}{{{text}}}" for mark, text in both if text)

    match name := tag(element):
        case "r" | "t":
            return _run(element)
        case "sSup" | "sSub" | "sSubSup":
            base = part("e")
            return (base if _NEEDS_NO_BRACES.fullmatch(base) else f"{{{base}}}") + scripts()
        case "limLow":
            base, below = part("e"), part("lim")
            if _FUNCTION.fullmatch(base.strip("\\ ")):
                return f"{base.strip()}_{{{below}}}"
            return rf"\underset{{{below}}}{{{base}}}"
        case "f" if _setting(element, "type") == "noBar":
            return rf"{{{part('num')} \atop {part('den')}}}"
        case "rad":
            degree = part("deg")
            return rf"\sqrt{f'[{degree}]' if degree else ''}{{{part('e')}}}"
        case "nary":
            sign = _setting(element, "chr") or "∫"
            operator = "\\" + _OPERATORS[sign] if sign in _OPERATORS else sign
            return f"{operator}{scripts()} {part('e')}"
        case "d":
            inside = _setting(element, "sepChr", "|").join(parts())
            opening, closing = _setting(element, "begChr", "("), _setting(element, "endChr", ")")
            return _escape(opening) + inside + _escape(closing)
        case "acc" | "groupChr":
            sign = _setting(element, "chr") or ("\u0302" if name == "acc" else "⏟")
            command = _ACCENTS.get(sign, f"overset{{{sign}}}")
            return f"\\{command}{{{part('e')}}}"
        case "bar":
            command = "overline" if _setting(element, "pos") == "top" else "underline"
            return f"\\{command}{{{part('e')}}}"
        case "m":
            rows = (" & ".join(parts(row)) for row in element.iterfind("{*}mr"))
            return r"\begin{matrix}" + r" \\ ".join(rows) + r"\end{matrix}"
        case "eqArr":
            return r"\begin{aligned}" + r" \\ ".join(parts()) + r"\end{aligned}"
        case "phant" if _setting(element, "show") in _OFF:
            return ""
        case _ if name in _TEMPLATES:
            return re.sub(r"<(\w+)>", lambda child: part(child[1]), _TEMPLATES[name])
        case _ if name in ("del", "moveFrom") or name.endswith("Pr"):
            return ""
    return "".join(map(_tex, element))


def _run(run: Element) -> str:
    text = "".join(piece.text or "" for piece in run.iter("{*}t")).replace("\u2061", "")
    if run.find("{*}del") is not None:
        return ""
    if _FUNCTION.fullmatch(text):
        return f"\\{text} "
    if _setting(run, "nor", "off") not in _OFF:
        return rf"\text{{{_escape(text)}}}"
    alphabet = _ALPHABETS.get(_setting(run, "scr"))
    return f"\\{alphabet}{{{_escape(text)}}}" if alphabet else _escape(text)


def _setting(element: Element, name: str, default: str = "") -> str:
    setting = element.find(f"{{*}}{tag(element)}Pr/{{*}}{name}")
    return default if setting is None else attribute(setting, "val")


def _escape(text: str) -> str:
    return _RESERVED.sub(r"\\\g<0>", text.replace("\\", r"\backslash ")).replace("−", "-")
