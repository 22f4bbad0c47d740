"""A PDF's title, author and date, ignoring the placeholders that programs write."""

import re
from datetime import date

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
    r"|[a-z.]+|\S*[\d_\\]\S*"  # an account's name
)
_DATE = re.compile(r"(?:D:)?(\d{4})-?(\d\d)-?(\d\d)")
_FIRST_PDF = date(1993, 1, 1)


def title(metadata: dict[str, str]) -> str:
    claimed = field(metadata.get("Title", ""))
    is_program = claimed in (metadata.get("Creator"), metadata.get("Producer"))
    return "" if is_program or _JUNK_TITLE.fullmatch(claimed) else claimed


def author(metadata: dict[str, str]) -> str | None:
    claimed = field(metadata.get("Author", ""))
    return None if _JUNK_AUTHOR.fullmatch(claimed) else claimed


def created(metadata: dict[str, str]) -> date | None:
    match = _DATE.match(metadata.get("CreationDate", ""))
    try:
        day = date(*map(int, match.groups())) if match else date.min
    except ValueError:
        return None
    return day if _FIRST_PDF < day <= date.today() else None
