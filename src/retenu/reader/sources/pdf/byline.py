"""Find a paper's authors: the names between its title and its abstract."""

import re

from retenu.reader.sources.pdf.line import Line, in_rows, same_size

_ABSTRACT = re.compile(
    r"(?:abstract|résumé|resumen|zusammenfassung|(?:1|I)\.? introduction|keywords|mots.cl[eé]s)\b",
    re.I,
)
_BY = re.compile(r"(?:by|par|authors? ?:|auteurs? ?:) ", re.I)
_MARKS = re.compile(r"[\^_]\([^)]*\)|\([^)]*\)|[⁰¹²³⁴⁵⁶⁷⁸⁹*∗⋆†‡§¶✉]+")
_STRAY_ACCENT = re.compile("[˘˙˝˛ˇ¨´¸˜]")
_SEPARATOR = re.compile(r"[,;·•&]|\b(?:and|et|und|AND)\b")
_NAME_WORD = re.compile(r"[^\W\d_]+(?:(?:\.?-|[.'’])[^\W\d_]+)*\.?")
_PARTICLES = {"de", "del", "della", "der", "den", "di", "da", "dos", "du", "la", "le", "van", "von"}
# Words of affiliations, subtitles and the labels that journals print.
_NOT_IN_A_NAME = re.compile(
    r"\b(?:univ|institut|labora|d[eé]part|college|school|[eé]cole|facult|cent(?:er|re)|research"
    r"|hospital|academy|scien|techn|review|report|rapport|article|paper|draft|version|stud(?:y|ies)"
    r"|result|analys|survey|approach|anonym|author|working|member|fellow)"
    r"|\b(?:the|an?(?= )|of|for|in|on|with|inc|ltd|labs?|team|group|name|AI|IEEE)\b",
    re.I,
)
_MAX_ROWS = 30
_MAX_SUBTITLE_ROWS = 2


def printed_authors(first_page: list[Line], title_bottom: float) -> list[str]:
    """`first_page` holds pieces, so that names set side by side are still apart."""
    rows = in_rows(piece for piece in first_page if piece.y > title_bottom + 1)[:_MAX_ROWS]
    texts = [", ".join(piece.text for piece in row) for row in rows]
    end = next((n for n, text in enumerate(texts) if _ABSTRACT.match(text.replace(",", ""))), None)
    if end is None:
        signed = (text[by.end() :] for text in texts[:2] if (by := _BY.match(text)))
        return _names(next(signed, ""))
    start = next((n for n in range(min(end, _MAX_SUBTITLE_ROWS + 1)) if _names(texts[n])), None)
    if start is None:
        return []
    first, byline = rows[start][0], texts[start]
    for row, text in zip(rows[start + 1 : end], texts[start + 1 : end], strict=True):
        if not same_size(row[0].size, first.size):
            continue
        is_list = bool(_SEPARATOR.search(text))
        is_open = byline.endswith((",", " and", " et", "&"))
        # The line may end between a first name and a surname.
        ends_in_a_name = is_list and " " not in _parts(text)[0] and _names(f"{byline} {text}")
        is_styled_alike = row[0].bold and first.bold
        extends_list = is_list and len(row) == 1 and _SEPARATOR.search(byline)
        if ends_in_a_name:
            byline += f" {text}"
        elif _names(text) and (is_open or is_styled_alike or extends_list):
            byline += f", {text}"
        elif not first.bold:
            break
    return list(dict.fromkeys(_names(byline)))


def _parts(text: str) -> list[str]:
    text = text[by.end() :] if (by := _BY.match(text)) else text
    parts = _SEPARATOR.split(_MARKS.sub(",", _STRAY_ACCENT.sub("", text)))
    return [name for part in parts if (name := part.strip())] or [""]


def _names(text: str) -> list[str]:
    """The names, if the text holds nothing else."""
    parts = _parts(text)
    return parts if all(map(_is_name, parts)) else []


def _is_name(text: str) -> bool:
    words = [word for word in text.split() if word not in _PARTICLES]
    is_capitalised = all(word[0].isupper() and _NAME_WORD.fullmatch(word) for word in words)
    return 2 <= len(words) <= 4 and is_capitalised and not _NOT_IN_A_NAME.search(text)
