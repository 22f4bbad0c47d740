"""A PDF's title and author, ignoring the placeholders that programs write."""

import re

from retenu.reader.sources.clean_text import field

_JUNK_TITLE = re.compile(
    r"\W*|.*\.(?:docx?|dot|pdf|od[tp]|rtf|txt|dvi|tex|e?ps|indd|qx[dp]|pptx?|xlsx?|html?|jpe?g|png"
    r"|tiff?|fm|cdr|ai|pages|key)|(?:microsoft|adobe) (?:word|powerpoint|photoshop)\b.*"
    r"|(?:untitled|unknown|unspecified|no title|title|titre|sans (?:titre|nom)|none|null|print"
    r"|(?:untitled |scanned |new )?document|(?:slide|diapositive|layout|mise en page|scan|page)"
    r"|(?:powerpoint )?pr[eé]sentation(?: powerpoint)?|\(anonymous\))[\W\d]*"
    r"|\S*[_\\]\S*|\S*\d{4}\S*\d\S*|[a-z]:\\.*|(?:https?|file):.*|about:blank|doi:.*",
    re.I,
)
_JUNK_AUTHOR = re.compile(
    r"(?i:\W*(?:admin\w*|(?:microsoft office |windows )?user|utilisateur(?: \w+){0,3}|owner|author"
    r"|auteur|propriétaire|unknown|anonymous|none|null|default|pc|hp|dell|python-\w+)?[\W\d]*)"
)
# Accounts are named in lower case, or with a dot, a figure or a domain.
_ACCOUNT = re.compile(r"[a-z.-]+|\S*[\d_\\@]\S*|\w+\.\w+")


def title(metadata: dict[str, str]) -> str:
    claimed = field(metadata.get("Title", ""))
    is_program = claimed in (metadata.get("Creator"), metadata.get("Producer"))
    return "" if is_program or _JUNK_TITLE.fullmatch(claimed) else claimed


def author(metadata: dict[str, str], text: str) -> str | None:
    claimed = field(metadata.get("Author", ""))
    if _JUNK_AUTHOR.fullmatch(claimed) or _ACCOUNT.fullmatch(claimed):
        return None
    # One word is a login, such as JSmith, unless the text names it too, as it would a publisher.
    is_one_word = claimed.isascii() and " " not in claimed
    return None if is_one_word and not re.search(rf"\b{re.escape(claimed)}\b", text) else claimed
