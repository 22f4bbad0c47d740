"""Whatever a source says, its kept copy shows it and does nothing with it."""

import re

import lxml.html
from hypothesis import given, settings
from hypothesis import strategies as st
from security.test_inert import ACTIVE, note_of, renderer, seeded

from retenu.filer.kept_copy.compose import CopyLinks, compose_copy

MARKUP = [
    *("\n\n", "\n- ", "\n2. ", "\n> ", "\n  ", "\n| a | b |\n|-|-|\n| ", "\n```\n", "\n$$\n"),
    *("$", "$$", "`", "*", "**", "~~", "[", "](https://a.example)", "](x)", "![](x)", "<", "%"),
    *(r"\href{x}{y}", r"\require{html}", "[embedded_pdf](http://a.example)", "dataviewjs", "="),
    *("[^1]", "[^1]\\(x)", "\n\n[^1]: two words\n\n", "\n\n[^1]: x\n\n", "\n[^1]: "),
]
hostile = st.lists(
    st.sampled_from(ACTIVE) | st.sampled_from(MARKUP) | st.text("!\\&#:|_ \t\ra1", max_size=3),
    max_size=12,
).map("".join)
TAGS = "div p h1 h2 h3 ul ol li blockquote em strong s a hr pre code table thead tbody tr th td"


@settings(seeded, max_examples=600)
@given(hostile)
def test_a_kept_copy_is_inert(words):
    links = CopyLinks(lambda markdown, id, is_paragraph: markdown, {})
    body = compose_copy(note_of(words, "excerpts"), links).body
    tree = lxml.html.fragment_fromstring(renderer.render(body), create_parent="div")

    assert {node.tag for node in tree.iter()} <= set(TAGS.split())
    for link in tree.iter("a"):
        assert link.get("href").startswith(("http://", "https://", "mailto:"))
        assert link.text_content() != "embedded_pdf"
    assert "<%" not in body + tree.text_content()
    assert not re.search(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e]", body)
    for code in tree.iter("code"):
        assert code.get("class") in (None, "language-tex")
        assert not code.text_content().strip().startswith(("=", "$="))
    outside_code = re.sub(r"(?s)(?<![\\`])(`+)(?!`).*?(?<!`)\1(?!`)", "_", body)
    assert not re.search(r"\[\[|%%|::", re.sub(r"\\.", "_", outside_code))
    assert not re.search(r"\\(href|require)", outside_code.replace("\\\\", "_"))
