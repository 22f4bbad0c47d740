"""Escapes outside text, so that it does nothing when a note is opened.

A sign is escaped only where it could act, since the owner sees each backslash in the editor.
What stands before and after the text is not known, so its two ends are treated with more care.
"""

import re
from urllib.parse import quote

from retenu.system.text import one_line

# As in "a claim [12] here": with no address after them, these brackets make no link.
_PLAIN_BRACKETS = r"(?<=[^!\[^\\]) \[ (?![\^!]) (?P<inside>[^\[\]]*) \] (?=[^(\]])"
_MARKUP = r"""
    [`\[\]|$]
  | \\(?![^\W_]|\s)                                      # would escape the next sign
  | (?<!\ )\* | \*(?!\ )                                 # emphasis
  | (?<![^\W_])(?<!\ )_ | (?<!\ )_(?![^\W_]) | (?<=\ )_(?!\ )
  | ~(?=[^~]*~|$) | (?<=~)~ | ^~                         # struck-out text, a subscript, a fence
  | \^(?=[^^]*\^|[\w-]*$)                                # a superscript, a block's id
  | (?<![^\W_])\#(?!\s)                                  # a tag
  | &(?=[\w\#]+;)                                        # an entity
  | (?<=%)% | (?<==)= | (?<=:): | (?<=\{)[{%]            # a comment, highlight, field or template
  | (?<=/)/ | (?<=mailto): | (?<=xmpp):                  # an address with a scheme
"""
# The endings are those that linkify-it, which Joplin uses, takes for a site's name.
_BARE_ADDRESS = r"""
    (?<=\S)@(?=\S) | (?<=www)\.
  | (?<=\S)\.(?=xn--|(?!js)(?:[a-zрф]{2}|biz|com|edu|gov|net|org|pro|web|xxx
                              |aero|asia|coop|info|museum|name|shop)(?![a-z0-9]))
"""
_SIGN = r"(?=[!-/:-@\[-`{-~])"  # spares trying every choice at each letter
_IN_TEXT = re.compile(f"{_SIGN} (?:{_PLAIN_BRACKETS} | {_MARKUP} | {_BARE_ADDRESS})", re.X | re.I)
_IN_LINK_TEXT = re.compile(f"{_SIGN} (?:{_PLAIN_BRACKETS} | {_MARKUP})", re.X | re.I)
_BLOCK_START = re.compile(r"^(\d*)((?<=\d)[.)](?=\s|$)|(?<!\d)(?:[-+](?!\w)|[>=#:%]))")
_RISKY_IN_AN_ADDRESS = re.compile(r"[<>`$|\\\s]|\[(?=\[)|\](?=\()|%(?=%)|\{(?=[{%])")
_TAG_START = re.compile(r"<(?![\s\d=])")


def escape_markdown(text: str) -> str:
    """One line of Markdown that shows `text` and does nothing else."""
    return _part_tags(_BLOCK_START.sub(r"\1\\\2", _escape_signs(one_line(text), _IN_TEXT)))


def escape_link_text(text: str) -> str:
    """The same for the words of a link, where a name such as `Bees.md` cannot become another."""
    return _part_tags(_escape_signs(one_line(text), _IN_LINK_TEXT))


def autolink(address: str) -> str:
    """A link that reads as its address, which must be the owner's or a card's `Address`."""
    if not address.lower().startswith(("http://", "https://")):
        return escape_markdown(address)
    return f"<{_RISKY_IN_AN_ADDRESS.sub(lambda found: quote(found[0]), one_line(address))}>"


def _escape_signs(line: str, active: re.Pattern[str]) -> str:
    def escaped(found: re.Match[str]) -> str:
        if found["inside"] is None:
            return f"\\{found[0]}"
        return f"[{active.sub(escaped, found['inside'])}]"

    return active.sub(escaped, line)


def _part_tags(line: str) -> str:
    # Templater scans the rendered text, where no escape survives: only a space stops it.
    return _TAG_START.sub("&lt;", line.replace("<%", "< %"))
