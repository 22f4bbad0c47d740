"""Makes outside text harmless wherever it is shown: a terminal, a note, Prefect's UI."""

import re

# Control codes, direction overrides, lone surrogates and non-characters.
_UNPRINTABLE = re.compile(
    r"[\x00-\x08\x0e-\x1f\x7f-\x84\x86-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufeff\ufffe\uffff]"
)
_ACTIVE = re.compile(
    r"""[\\`*\[\]|~$^{] | (?<![^\W_])_ | _(?![^\W_]) | \#(?!\s) | &(?=[\w\#]+;)
      | (?<=%)% | (?<==)= | (?<=:): | :(?=/) | (?<=/)/ | (?<=mailto): | (?<=xmpp):
      | (?<=\S)@ | (?<=www)\.                   # bare addresses would become links
      | (?<=\S)\.(?=[^\W\d_]{2})(?!(?:txt|pdf|m?html|docx|odt|pptx|xlsx|epub|rtf|eml)(?![\w.-]))
    """,
    re.X | re.I,
)
_BLOCK_START = re.compile(r"^(\d*)((?<=\d)[.)](?=\s|$)|(?<!\d)[-+>=#:])")


def one_line(text: str, limit: int | None = None) -> str:
    line = " ".join(_UNPRINTABLE.sub("", text).split())
    return line if limit is None or len(line) <= limit else line[: limit - 1].rstrip() + "…"


def printable(text: str) -> str:
    """Like `one_line`, but keeping the lines."""
    return "\n".join(_UNPRINTABLE.sub("", line) for line in text.splitlines())


def inert(text: str) -> str:
    """One line of Markdown that shows `text` and does nothing else."""
    line = _BLOCK_START.sub(r"\1\\\2", _ACTIVE.sub(r"\\\g<0>", one_line(text)))
    # Templater scans the rendered text, where no escape survives: only a space stops it.
    return line.replace("<%", "< %").replace("<", "&lt;")
