"""Writes code so that no plugin runs it."""

import re

from retenu.system.text import strip_controls

# These are only coloured. Others, such as dataviewjs, query or mermaid, are run.
_LANGUAGES = """
asm awk bash bat c c++ clojure cmake console cpp cs csharp css dart diff docker dockerfile elixir
erlang fortran go graphql groovy haskell hcl html http ini java javascript js json jsx julia kotlin
lisp lua make makefile matlab nginx nix objc ocaml perl php powershell protobuf py pycon python r
rb ruby rust scala scheme scss sh shell sql swift tex text toml ts tsx typescript vim xml yaml yml
zig zsh
"""
_KNOWN_LANGUAGES = set(_LANGUAGES.split())
_WORD_JOINER = "\u2060"  # invisible, and not trimmed as a space would be


def is_query(code: str) -> bool:
    """Whether Dataview would run this code span or block."""
    return code.lstrip().startswith(("=", "$="))


def code_block(code: str, info: str = "") -> str:
    code = strip_controls(code).replace("<%", "< %")
    if not code.strip():
        return ""
    language = next(iter(info.lower().split()), "")
    fence = "`" * max(3, 1 + max(map(len, re.findall("`+", code)), default=0))
    opening = fence + (language if language in _KNOWN_LANGUAGES else "")
    return f"{opening}\n{_WORD_JOINER if is_query(code) else ''}{code}\n{fence}"
