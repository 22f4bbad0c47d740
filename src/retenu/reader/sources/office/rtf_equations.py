"""Read an RTF equation, which is OMML with groups for elements: `{\\mf{\\mnum …}{\\mden …}}`."""

from collections.abc import Iterator

from lxml import etree

from retenu.reader.sources.clean_text import clean
from retenu.reader.sources.office.omml import equation_runs
from retenu.reader.sources.office.rtf_tokens import Token, join_surrogates
from retenu.reader.sources.office.runs import Run
from retenu.system.errors import Code, Failure

_MAX_DEPTH = 100


def read_equation(tokens: Iterator[Token]) -> list[Run]:
    """Takes the tokens that follow `\\mmath`, up to the brace that closes its group."""
    groups = [root := etree.Element("math")]
    texts: dict[etree._Element, list[str]] = {}
    for word, _, text in tokens:
        if word == "{":
            groups.append(etree.SubElement(groups[-1], "group"))
            if len(groups) > _MAX_DEPTH:
                raise Failure(Code.TOO_LARGE, "an equation is nested too deeply")
        elif word == "}" and groups.pop() is root:
            break
        elif word == "text":
            owner = next(group for group in reversed(groups) if group.tag != "group")
            texts.setdefault(owner, []).append(text)
        elif word.startswith("m") and len(word) > 1 and groups[-1].tag == "group":
            groups[-1].tag = word[1:]
    for element, pieces in texts.items():
        text = clean(join_surrogates("".join(pieces)))
        if element.tag == "r":
            etree.SubElement(element, "t").text = text
        else:
            element.set("val", text.strip())
    etree.strip_tags(root, "group")
    for row in root.iterfind(".//m/r"):  # a matrix row and a run have the same name here
        row.tag = "mr"
    equations = root.iterchildren("oMath", "oMathPara")
    return [run for equation in equations for run in equation_runs(equation)]
