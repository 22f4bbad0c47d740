"""Detect a text's language from its script and its most common words."""

import re
from collections import Counter

_COMMON_WORDS = {
    "en": "the of and to in is that it for was with as on are this be by have from not you they "
    "we which but has were their what will would been at or an i a my he she",
    "fr": "le la les de des du un une et est que qui dans pour pas sur au aux avec ce cette il "
    "elle nous vous je ne sont mais ou où été à en se on l d qu c j n a plus par son mon ça y",
    "de": "der die das und ist nicht ein eine zu den mit von sich auf für dem im auch es ich wir "
    "werden wird sind aber oder bei nach wie in des an was sie dass",
    "es": "el la los las de del y que en un una es por con para no se su al lo como más pero sus "
    "este esta fue son muy también a le ha",
    "it": "il lo la gli le di del della e è che in un una per non con si sono più anche come nel "
    "alla questo ma dei da al ha a i l",
    "pt": "o a os as de do da dos das e é que em um uma para não com por se no na mais como mas "
    "foi ao são também",
    "nl": "de het een en van is dat niet op te in voor met zijn ook aan er maar om ik wordt bij "
    "naar deze dit die je we",
    "sv": "och att det som en på är av för med till den har inte om ett jag var från men de i vi",
    "da": "og at det som en på er af for med til den har ikke om et jeg var fra men de i vi blev "
    "efter nogle",
    "no": "og at det som en på er av for med til den har ikke om et jeg var fra men de i vi å ble "
    "etter noen",
    "fi": "ja on ei että se oli kun mutta myös ovat tai hän niin kuin joka sen ole tämä",
    "pl": "i w z na się nie do to że jest jak ale od po przez dla są oraz tak czy o a",
    "cs": "a v se na je že to s z do pro ale jako jsou by který také nebo od po o i k",
    "ro": "și şi în de la cu pe că este un o nu din care pentru mai sunt sau a se",
    "hu": "a az és hogy nem is egy van meg de ez csak már volt vagy mint még",
    "tr": "ve bir bu için ile de da çok daha olarak gibi ama en olan değil kadar sonra",
    "id": "yang dan di ini itu dengan untuk tidak dari dalam akan pada juga ke ada adalah",
    "ru": "и в не на что с как это по но он к из у за от для то все был его или она",
    "uk": "і в не на що з як це по але він до із у за від для та й є був його або",
    "bg": "и в не на че с като това по но той за от да се е са ще",
    "ar": "في من على أن إلى عن هذا التي الذي مع هذه كان",
    "fa": "در به از که این را با است برای آن یک",
}
COMMON_WORDS = {lang: frozenset(words.split()) for lang, words in _COMMON_WORDS.items()}

# Languages that would pass for one of those above, by words that give them away.
_LOOKALIKE_WORDS = {
    "ca": "els amb és dels però més això aquest aquesta també són seva molt pel als perquè",
    "gl": "unha máis tamén xa coa pola polo súa cando dun dunha nun",
    "af": "nie vir sy hulle ek baie deur gesê wees sal",
    "sk": "sa sú ako pre aj alebo ktorý ktoré ktorá som sme bol bola však",
    "hr": "su koji koja koje kao što nije ili će biti sam smo bio bila iz",
    "sl": "ki tudi kot pa ali bo lahko sem smo bil zaradi ter",
    "sr": "је су који која као што није или ће од из",
    "mk": "во со ќе од дека што како кој која",
    "be": "ў што гэта ён ад па яго быў таксама",
    "et": "ka kui aga oma või ning siis nad",
    "eo": "kaj estas ĉi ke kiu ankaŭ estis ili pri",
    "la": "quod cum ad ut sed quae esse enim atque",
    "ur": "کے کی میں ہے اور سے کا کو نے ہیں",
}
_LOOKALIKES = [frozenset(words.split()) for words in _LOOKALIKE_WORDS.values()]
_MIN_LOOKALIKE_WORDS, _MIN_LOOKALIKE_SHARE = 3, 0.04

# Each language, its script, and the share of the letters that must be in that script. The share is
# low for Japanese, which mixes kana with Chinese characters.
_SCRIPTS = (
    ("ja", re.compile("[\u3040-\u30ff]"), 0.1),
    ("ko", re.compile("[\uac00-\ud7af]"), 0.3),
    ("zh", re.compile("[\u4e00-\u9fff]"), 0.3),
    ("el", re.compile("[\u0370-\u03ff]"), 0.5),
    ("he", re.compile("[\u05d0-\u05ea]"), 0.5),
    ("hi", re.compile("[\u0900-\u097f]"), 0.5),
    ("th", re.compile("[\u0e00-\u0e7f]"), 0.5),
)
_ANY_SCRIPT = re.compile("[\u0370-\u0e7f\u3040-\ud7af]")  # one search spares most texts seven
_URL = re.compile(r"https?://\S+")
_WORD = re.compile(r"[^\W\d_]+")
_SLICE_COUNT, _SLICE_LENGTH = 5, 600
_MIN_COMMON_WORD_SHARE = 0.08  # with fewer, the text is a list, code or an unknown language
_MIN_LEAD = 1.3  # the best language must beat the second by this factor
# How many times more of another language's words it takes to overrule a declared language. It is
# lower for English, which themes declare whatever the text.
_LEAD_OVER_DECLARED, _LEAD_OVER_DECLARED_ENGLISH = 5, 2
_MIN_DECLARED_SCRIPT_SHARE = 0.05  # a technical page in Chinese may be mostly code
_NORWEGIAN = {"nb": "no", "nn": "no"}


def choose_language(declared: str | None, text: str) -> str | None:
    """The declared language, unless the text is clearly in another."""
    if not declared:
        return detect(text)
    guess = _nearest(text)
    if (
        guess
        and guess != declared
        and _contradicts(text, _NORWEGIAN.get(declared, declared), guess)
    ):
        return detect(text)
    return declared


def _contradicts(text: str, declared: str, guess: str) -> bool:
    sample = _URL.sub(" ", _sample(text)).lower()
    counts = Counter(_WORD.findall(sample))
    scripts = {lang: script for lang, script, _ in _SCRIPTS}
    if declared in scripts:
        return len(scripts[declared].findall(sample)) < _MIN_DECLARED_SCRIPT_SHARE * counts.total()
    if declared not in COMMON_WORDS:
        # `_nearest` takes a language that it does not know for a relative: Catalan for Spanish.
        return False
    ours, theirs = COMMON_WORDS[declared], COMMON_WORDS.get(guess, frozenset())
    for_declared = sum(counts[word] for word in ours - theirs)
    if guess in scripts:
        return for_declared < 2 * _MIN_COMMON_WORD_SHARE * counts.total()
    for_guess = sum(counts[word] for word in theirs - ours)
    lead = _LEAD_OVER_DECLARED_ENGLISH if declared == "en" else _LEAD_OVER_DECLARED
    return for_guess > lead * max(for_declared, 1)


def detect(text: str) -> str | None:
    """An ISO 639-1 code, or None when the text does not show one clearly."""
    guess = _nearest(text)
    if guess is not None and guess in COMMON_WORDS and _is_lookalike(text, COMMON_WORDS[guess]):
        return None
    return guess


def _is_lookalike(text: str, common_words: frozenset[str]) -> bool:
    counts = Counter(_WORD.findall(_URL.sub(" ", _sample(text)).lower()))
    found = ((words - common_words).intersection(counts) for words in _LOOKALIKES)
    return any(
        len(words) >= _MIN_LOOKALIKE_WORDS
        and sum(counts[word] for word in words) > _MIN_LOOKALIKE_SHARE * counts.total()
        for words in found
    )


def _nearest(text: str) -> str | None:
    sample = _URL.sub(" ", _sample(text)).lower()
    words = _WORD.findall(sample)
    letters = sum(map(len, words))
    for lang, script, share in _SCRIPTS if _ANY_SCRIPT.search(sample) else ():
        if len(script.findall(sample)) > share * letters:
            return lang
    return _by_common_words(Counter(words))


def _sample(text: str) -> str:
    """Take slices from all over the text: a paper may open in another language."""
    if len(text) <= _SLICE_COUNT * _SLICE_LENGTH:
        return text
    step = len(text) // _SLICE_COUNT
    return " ".join(text[n * step : n * step + _SLICE_LENGTH] for n in range(_SLICE_COUNT))


def _by_common_words(counts: Counter[str]) -> str | None:
    found = {lang: common.intersection(counts) for lang, common in COMMON_WORDS.items()}
    hits = {lang: sum(counts[word] for word in words) for lang, words in found.items()}
    best, second = sorted(hits, key=lambda lang: -hits[lang])[:2]
    distinct_words = sum(len(word) > 1 for word in found[best])
    if distinct_words < 2 or hits[best] < _MIN_COMMON_WORD_SHARE * counts.total():
        return None
    # Related languages share most of these words, so compare only those that differ.
    only_best = sum(counts[word] for word in found[best] - found[second])
    only_second = sum(counts[word] for word in found[second] - found[best])
    return best if only_best > _MIN_LEAD * only_second else None
