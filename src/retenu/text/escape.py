"""Escapes outside text, so that it does nothing when a note is opened."""

import re

from retenu.system.text import one_line

_ACTIVE = re.compile(
    r"""[\\`*\[\]|~$^{] | (?<![^\W_])_ | _(?![^\W_]) | \#(?!\s) | &(?=[\w\#]+;)
      | (?<=%)% | (?<==)= | (?<=:): | :(?=/) | (?<=/)/ | (?<=mailto): | (?<=xmpp):
      | (?<=\S)@ | (?<=www)\.                   # bare addresses would become links
      | (?<=\S)\.(?=[^\W\d_]{2})(?!(?:txt|pdf|m?html|docx|odt|pptx|xlsx|epub|rtf|eml)(?![\w.-]))
    """,
    re.X | re.I,
)
_BLOCK_START = re.compile(r"^(\d*)((?<=\d)[.)](?=\s|$)|(?<!\d)[-+>=#:])")


def escape_markdown(text: str) -> str:
    """One line of Markdown that shows `text` and does nothing else."""
    line = _BLOCK_START.sub(r"\1\\\2", _ACTIVE.sub(r"\\\g<0>", one_line(text)))
    # Templater scans the rendered text, where no escape survives: only a space stops it.
    return line.replace("<%", "< %").replace("<", "&lt;")
