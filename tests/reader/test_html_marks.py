"""Pages, books and messages keep the meaning of their figures, formulas, code and links."""

import io
import zipfile

import pytest

from retenu.reader.sources.epub import read_epub
from retenu.reader.sources.input import Raw
from retenu.reader.sources.mail import read_mail
from retenu.reader.sources.web.read import read_html
from retenu.reader.sources.web.whole_html import convert

MATH = "<math><msup><mi>x</mi><mn>2</mn></msup></math>"
ANNOTATED = (
    "<math><semantics><mi>x</mi><annotation encoding='application/x-tex'>"
    r"{\displaystyle a<b}</annotation></semantics></math>"
).replace("a<b", "a&lt;b")
CODE = "```\na = 1\n  b\n```"

MARKS = [
    (
        "10<sup>-6</sup> H<sub>2</sub>O 2<sup><i>n</i>+1</sup> 1<sup>st</sup>",
        "10⁻⁶ H₂O 2^(n+1) 1st",
    ),
    ('10<span style="vertical-align: super">6</span>', "10⁶"),
    ('10<span style="position:relative;top:-.5em;font-size:75%">6</span>', "10⁶"),
    ("<style>.c3{color:red;vertical-align:sub}</style>CO<span class=c3>2</span>", "CO₂"),
    ("<style>.a .b{text-decoration:line-through}</style><p class=a><i class=b>4</i>5", "~~4~~ 5"),
    ("<style>.a .b{text-decoration:line-through}</style><p class=a>3<p class=b>4", "3\n\n4"),
    ("<del>480</del><ins>520</ins>", "~~480~~ 520"),
    ("<del><p>one</p><p>two</p></del><p>three", "~~one~~\n\n~~two~~\n\nthree"),
    ("<span>12</span><span>34</span> <b>1</b>5 $19<span class=cents>99</span>", "12 34 15 $19 99"),
    ("<b>10 €</b><b>20 €</b> 10<sup><span class=sup>6</span></sup>", "10 € 20 € 10⁶"),
    ("<h2>C#<a href=#c>#</a></h2><p>is 10<sup>2.5</sup>", "## C#\n\nis 10^(2.5)"),
    ("Donau&shy;dampf 1990&shy;1995", "Donaudampf 1990-1995"),
    ("<ul style=text-decoration:line-through><li>a<li>b</ul>", "- ~~a~~\n- ~~b~~"),
    (
        "<p>So<sup><a href=#x>1</a></sup><p><sup><a href=#y>1</a></sup> 1 litre or more.",
        "So[^1]\n\n[^1]: 1 litre or more.",
    ),
    ("in 2019<sup>[3]</sup>", "in 2019[^3]"),
    (
        "<p>in 2019<sup><a href=#n1>1</a></sup></p><ol><li id=n1><p>Or so. <a href=#r1>↩</a></ol>",
        "in 2019[^1]\n\n[^1]: Or so.",
    ),
    (
        "<p>5<a href=#n><sup>2</sup></a><p><a id=n href=#r><sup>2</sup></a> Or six.",
        "5[^2]\n\n[^2]: Or six.",
    ),
]
FORMULAS = [
    (f"is {MATH}.", "is $x^{2}$."),
    (
        f"is <span class=MathJax_Preview>x2</span><span class=MathJax>x2{MATH}</span>"
        "<script type=math/tex>x^2</script>.",
        "is $x^2$.",
    ),
    ("<p>a <script type='math/tex; mode=display'>x^2</script> b", "a\n\n$$x^2$$\n\nb"),
    (f"<mjx-container display=true><mjx-math>x2</mjx-math>{MATH}</mjx-container>", "$$x^{2}$$"),
    (f"<span class=katex><span>{ANNOTATED}</span><span class=katex-html>ab</span></span>", "$a<b$"),
    (
        f"<span class=mwe-math-element><span style=display:none>{ANNOTATED}</span>"
        "<img src=/math/render/svg/1 alt='a&lt;b'></span>",
        "$a<b$",
    ),
    ("<img class=latex alt='r = q / w'> <img alt='A cat' src=cat.png>", "$r = q / w$"),
    (r"<img alt='\alpha + 1'><img alt='C:\Users\cat'>", r"$\alpha + 1$"),
    ("so <mjx-container><svg></svg></mjx-container>.", "so [formula not read]."),
    ("<img src='/latex.php?latex=a%2Bb&bg=fff'>", "$a+b$"),
    (r"so \(x^2\), not <code>\(a\)</code>", r"so $x^2$, not `\(a\)`"),
]
LISTINGS = [
    "<pre><div><div>Text</div><div><code>a = 1\n  b</code></div></div></pre>",
    "<code class=block>a = <a href=/one>1</a>\n  b</code>",
    "<pre><span class=line><span class=ln>1</span>a = 1\n</span>"
    "<span class=line><span class=ln>2</span>  b\n</span></pre>",
    "<pre><code>a = <span class=num>1</span></code><code>  b</code></pre>",
    "<pre><span class=line>a = 1</span><br><span class=line>  b</span><br></pre>",
    "<pre><div>a = 1<br></div><div>  b</div><button>Copy</button></pre>",
    "<pre><span style=user-select:none>1</span>a = 1\n"
    "<span style=user-select:none>2</span>  b</pre>",
    "<pre class=linenos><ol><li>a = 1</li><li>  b</li></ol></pre>",
    "<table><tr><td><pre>1\n2</pre><td><div><pre>a = 1\n  b</pre></div></table>",
    "<pre><code><table><tr><td class=gutter><pre>1\n2</pre><td class=code><pre>a = 1\n  b</pre>"
    "</table></code></pre>",
    "<table><tr><td class=blob-num><td class=blob-code>a = 1"
    "<tr><td class=blob-num><td class=blob-code>  b</table>",
    "<table><tr><td class=gutter><div>1</div><div>2</div>"
    "<td class=code><div><div>a = 1</div><div>&nbsp; b</div></div></table>",
    "<div class=CodeMirror-code><div><div class=CodeMirror-linenumber>1</div><pre>a = 1</pre></div>"
    "<div><div class=CodeMirror-linenumber>2</div><pre>  b</pre></div></div>",
]
STRUCTURE = [
    ("<pre><code class=language-c++>x</code></pre>", "```c++\nx\n```"),
    ("<pre><code data-lang=go><b>x</b></code></pre>", "```go\nx\n```"),
    ("<ol start=4><li>a<li><li>b<li value=9>c<li>d</ol>", "4. a\n6. b\n9. c\n10. d"),
    ("<ol reversed><li>a<li>b</ol><ol type=i start=4><li>c</ol>", "2. a\n1. b\n\n- iv. c"),
    (
        "<table><tr><th colspan=2>a<th>b<tr><td rowspan=2>1<td>10<sup>2</sup><td><s>3</s>"
        "<tr><td>4<br>5<td>6</table>",
        "| a |  | b |\n| --- | --- | --- |\n| 1 | 10² | ~~3~~ |\n|  | 4 5 | 6 |",
    ),
    (
        "<base href=https://a.example/b/>Go and see <a href='../c (d)'>e [f]</a> or, failing that, "
        "<a href=javascript:g()>h</a>, <a href=#i>j</a> and <a href=mailto:k@a.example>k</a>.",
        r"Go and see [e \[f\]](https://a.example/c%20%28d%29) or, failing that, "
        "h, j and [k](mailto:k@a.example).",
    ),
]


def book(*chapters, css=""):
    file = io.BytesIO()
    numbers = range(len(chapters))
    items = "".join(f'<item id="c{n}" href="c{n}.xhtml"/>' for n in numbers)
    spine = "".join(f'<itemref idref="c{n}"/>' for n in numbers)
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr("META-INF/container.xml", '<c><rootfile full-path="b.opf"/></c>')
        archive.writestr("b.opf", f"<package>{items}{spine}</package>")
        archive.writestr("s.css", css)
        for number, chapter in enumerate(chapters):
            archive.writestr(f"c{number}.xhtml", f'<link href="s.css"/>{chapter}')
    return read_epub(Raw(file))


def message(markup):
    return read_mail(Raw(io.BytesIO(f"Content-Type: text/html\n\n{markup}".encode())))


def page(markup, url=None):
    return read_html(Raw(io.BytesIO(markup.encode()), url=url))


@pytest.mark.parametrize(
    ("markup", "markdown"), [*MARKS, *FORMULAS, *((m, CODE) for m in LISTINGS), *STRUCTURE]
)
def test_the_three_formats_read_markup_alike(markup, markdown):
    markup = markup if markup.startswith("<base") else f"<body>{markup}"
    assert [read(markup).text for read in (book, message, page)] == [markdown] * 3


def test_a_link_is_relative_to_the_page_and_is_only_text_without_one():
    markup = "<p>The tide tables are <a href=t.pdf>here</a> for all to read.</p>"
    assert "[here](https://a.example/b/t.pdf)" in page(markup, "https://a.example/b/c").text
    assert page(markup).text == book(markup).text == "The tide tables are here for all to read."


def test_a_book_finds_its_notes_and_styles_in_other_files():
    mark = '<a epub:type="noteref" href="c2.xhtml#{}">1</a>'
    notes = '<p id="a">1. First.</p><aside epub:type="footnote" id="b" hidden="">Second.</aside>'
    chapters = (
        f'<p>10<span class="x">6</span>{mark.format("a")}</p>',
        f"<p>7{mark.format('b')}</p>",
    )
    text = book(*chapters, notes, css="span.x { vertical-align: super }").text
    assert text == "10⁶[^1]\n\n7[^1-2]\n\n[^1]: First.\n\n[^1-2]: Second."


def test_text_that_the_parser_gives_up_on_is_kept_or_named():
    markup = "".join(f"<font>word{number} " for number in range(3_000))
    for document in (book(markup), message(markup)):
        assert "word2999" in document.text or "not extracted" in document.unread[0]


def test_what_is_hidden_on_purpose_is_not_named_as_missing():
    hidden = " ".join(f"word{number}" for number in range(50))
    assert convert(f"<div hidden>{hidden}</div><p>Hello".encode()).unread == []
