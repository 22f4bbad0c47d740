"""Find the numbers in a model's text that are not in its source."""

import re
import unicodedata

_NUMBER = re.compile(r"(\d{1,3}(?:[ ,.'’]\d{3})+(?!\d)|\d+)(?:[.,](\d+))?")
_RAISED_OR_LOWERED = re.compile("[⁰¹²³⁴-⁹]+|[₀-₉]+")
_SPELT = {
    word: str(value)
    for words in (
        "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen "
        "fifteen sixteen seventeen eighteen nineteen twenty thirty forty fifty sixty hundred",
        "zéro un deux trois quatre cinq six sept huit neuf dix onze douze treize quatorze "
        "quinze seize dix-sept dix-huit dix-neuf vingt trente quarante cinquante soixante cent",
    )
    for word, value in zip(words.split(), [*range(21), 30, 40, 50, 60, 100], strict=True)
}


def numbers_in(text: str) -> set[str]:
    """The text's numbers, normalised so that "1,200.50" and "1 200,5" are equal."""
    text = _RAISED_OR_LOWERED.sub(lambda run: f"^{unicodedata.normalize('NFKC', run[0])};", text)
    return {
        f"{re.sub(r'[^0-9]', '', whole).lstrip('0')}.{decimals.rstrip('0')}"
        for whole, decimals in _NUMBER.findall(text)
    }


def source_numbers(source: str) -> set[str]:
    """The source's numbers, including those in words and those in adjacent table cells."""
    spelt = _SPELT.keys() & re.findall(r"[\w-]+", source.lower())
    apart = ";".join([*source.split(), *(_SPELT[word] for word in spelt)])
    return numbers_in(source) | numbers_in(apart)
