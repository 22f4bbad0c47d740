"""Turn text set in Symbol or Wingdings into Unicode: in Symbol, "5 mg" is shown as "5 μg"."""

_UNKNOWN = "\N{REPLACEMENT CHARACTER}"
# Programs store a symbol either as its code in the font, or as that code plus this offset.
_PRIVATE_USE = 0xF000
_SYMBOL = {
    **dict(enumerate(" !∀#∃%&∋()∗+,−./0123456789:;<=>?", 0x20)),
    **dict(enumerate("≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_", 0x40)),
    **dict(enumerate("‾αβχδεφγηιϕκλμνοπθρστυϖωξψζ{|}∼", 0x60)),
    **dict(enumerate(" ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…⏐⎯↵", 0xA0)),
    **dict(enumerate("ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓", 0xC0)),
    **dict(enumerate("◊⟨®©™∑", 0xE0)),
    **dict(enumerate("⟩∫", 0xF1)),
}
# Only the pictures that carry meaning in text: faces, bullets, boxes, arrows, ticks and crosses.
_WINGDINGS = {
    0x20: " ",
    0x28: "☎",
    0x2A: "✉",
    0x78: "☒",
    0x9F: "•",
    0xA7: "▪",
    0xA8: "☐",
    0xAB: "★",
    0xD8: "➢",
    0xE7: "←",
    0xE8: "→",
    0xEF: "⇦",
    0xF0: "⇨",
    **dict(enumerate("☺😐☹", 0x4A)),
    **dict(enumerate("●❍■☐☐☐☐", 0x6C)),
    **dict(enumerate("←→↑↓", 0xDF)),
    **dict(enumerate("✗✓☒☑", 0xFB)),
}
_WINGDINGS_2 = {0x20: " ", 0xA3: "☐", **dict(enumerate("✗✓☒☑☒☒", 0x4F))}
_FONTS = {
    name: {
        offset + code: characters.get(code, _UNKNOWN)
        for code in range(0x20, 0x100)
        for offset in (0, _PRIVATE_USE)
    }
    for name, characters in {
        "symbol": _SYMBOL,
        "wingdings": _WINGDINGS,
        "wingdings 2": _WINGDINGS_2,
        "wingdings 3": {0x20: " "},
        "webdings": {0x20: " "},
    }.items()
}


def decode_symbols(text: str, font: str) -> str:
    table = _FONTS.get(font.lower())
    return text.translate(table) if table else text
