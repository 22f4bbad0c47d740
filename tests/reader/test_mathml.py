"""MathML keeps its shape as TeX."""

import pytest
from lxml import etree

from retenu.reader.sources.mathml import to_tex

X, ONE, TWO = "<mi>x</mi>", "<mn>1</mn>", "<mn>2</mn>"


@pytest.mark.parametrize(
    ("markup", "tex"),
    [
        (f"<mfrac>{ONE}<!-- half -->{TWO}</mfrac><msup>{X}{TWO}</msup>", r"\frac{1}{2}x^{2}"),
        (f"<msup><mrow>{X}<mo>+</mo>{ONE}</mrow>{TWO}</msup>", "{x+1}^{2}"),
        (f"<mroot>{X}{TWO}</mroot><msqrt>{TWO}{X}</msqrt>", r"\sqrt[2]{x}\sqrt{2x}"),
        (f"<munderover><mo>∑</mo>{ONE}{TWO}</munderover>", r"\sum_{1}^{2}"),
        (f"{TWO}<mo>\u2062</mo>{ONE}<mo>%</mo>", r"2\,1\%"),
        (f"<mi>sin</mi><mfenced>{X}{ONE}</mfenced>", r"\sin (x,1)"),
        (f"<mover>{X}<mo>¯</mo></mover>", r"\overline{x}"),
        (f"<mmultiscripts>{X}<mprescripts/>{ONE}{TWO}</mmultiscripts>", "{}_{1}^{2}x"),
        (
            f"<mtable><mtr><mtd>{ONE}</mtd><mtd>{TWO}</mtd></mtr></mtable>",
            r"\begin{matrix} 1 & 2 \end{matrix}",
        ),
        ("<apply><power/><cn>10</cn><cn>6</cn></apply>", "10^{6}"),
        (f'<semantics>{X}<annotation encoding="StarMath 5.0">y</annotation></semantics>', "x"),
        (f'<semantics>{X}<annotation encoding="TeX">\\xi</annotation></semantics>', r"\xi"),
    ],
)
def test_a_formula_keeps_its_shape(markup, tex):
    math = etree.fromstring(f'<math xmlns="http://www.w3.org/1998/Math/MathML">{markup}</math>')
    assert to_tex(math) == tex
