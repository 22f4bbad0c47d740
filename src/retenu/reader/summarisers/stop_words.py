"""Stop words, and the terms that are left of a sentence without them."""

import re
import unicodedata
from functools import lru_cache

from retenu.reader.language import COMMON_WORDS


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


_ENGLISH = word_set("""
    about above according across actually after again against ago al all almost along already also
    although always am among another any anyone anything applause around asked away back based
    because become before being below best better between big both called came can cannot come
    comes could couldn d day days did didn different do does doesn doing don done down during each
    either else enough et etc even ever every everyone everything few figure find first five found
    four further get gets getting give given go goes going gonna good got gotta great guess had
    having her here him his hmm how however if including instead into isn its itself just kay kind
    know last later laughter least less let like likely little ll look looking lot m made make
    makes making many may maybe me mean means might mm more most mr mrs ms much must need needs
    never new next no nor nothing now off often oh ok okay once one ones only other others our out
    over own people per perhaps pretty probably put quite rather re really right s said same say
    saying says second see seem seems several shall should show shown shows since so some someone
    something sort still such sure t table take takes tell than them themselves then there
    therefore these thing things think those though thought three through thus time times today
    told too try trying two uh um under until up upon us use used uses using ve very via wanna want
    wanted wasn way ways week well went when where whether while who whole whom whose why within
    without won wouldn yeah year years yes yet your alright aren huh
    monday tuesday wednesday thursday friday saturday sunday january february march april june july
    august september october november december
""")
_FRENCH = word_set("""
    afin ah ai aient ainsi ait ajoute ajouté alors an année années ans après assez aucun aucune
    aujourd auprès aura aurait auront aussi autant autour autre autres avaient avais avait avant
    avez avoir avons ayant bah beaucoup ben bien bon car cas ceci cela celle celles celui cependant
    certain certaines certains ces cet ceux chacun chacune chaque chez chose choses ci cinq comme
    comment contre coup cours déclaré dehors déjà depuis dernier dernière dernières derniers dès
    désormais deux devant devrait différentes différents dire dit dix doit doivent donc dont durant
    effet également elles encore enfin ensuite entre environ es étaient étais était étant êtes être
    eu euh eux exemple explique façon faire fais fait faites faut figure fin fois font fut grand
    grande hein heures hier hui ici ils indiqué jamais jour jours jusqu jusque juste là laquelle
    lequel lesquelles lesquels leur leurs lors lorsqu lorsque lui m ma maintenant mal malgré me même
    mêmes mes met mettre mieux mis mise moi moins mois ni nombre nombreuses nombreux non nos
    notamment notre nouveau nouveaux nouvel nouvelle nouvelles ont or ouais oui outre parce parfois
    parmi part partie partir pendant permet permettant permettent permettre peu peut peuvent peux
    plusieurs plutôt pourquoi pourrait pourtant premier première près pu puis puisqu puisque quand
    quant quatre quel quelle quelles quelque quelques quels quoi rien s sa sans second seconde
    selon semaine sera serait seront ses seul seule seulement si six soient soit sommes sous souvent
    suis suite surtout t ta tableau tandis tant te tel telle telles tels tes toi ton toujours tous
    tout toute toutefois toutes très trois trop truc tu va vais vers veut veux via voici voilà voir
    vont vos votre vraiment vu al et etc
    lundi mardi mercredi jeudi vendredi samedi dimanche janvier février mars avril mai juin juillet
    août septembre octobre novembre décembre
""")
_WEB = word_set("http https www com org html")
_STOP_WORDS = {lang: words | _WEB for lang, words in COMMON_WORDS.items()}
_STOP_WORDS["en"] |= _ENGLISH
_STOP_WORDS["fr"] |= _FRENCH | word_set("the of and")
_ANY_STOP_WORD = _STOP_WORDS["en"] | _STOP_WORDS["fr"]

# What follows one of these is a noun, or begins a noun phrase.
BEFORE_NOUN = word_set("""
    the a an of in for with on by from about at their its his her our my your these those each
    le la les l un une des du de d au aux en sur par dans ce cet cette ces son sa ses leur leurs
    mon ma mes notre nos votre vos chaque
    der die das dem den ein eine einer el los las del una il gli della o os um uma het een
""")
# For cutting unpunctuated speech: how good a cut is before each of these words.
STARTS_CLAUSE = dict.fromkeys(
    word_set("and i we you they if when it's i'm et je j'ai on nous il ils si quand c'est"), 1
) | dict.fromkeys(word_set("so but now okay because then donc mais alors ensuite voilà après"), 2)
# A cut after one of these words would leave a phrase unfinished.
NEEDS_NEXT_WORD = (
    BEFORE_NOUN
    | frozenset(STARTS_CLAUSE)
    | word_set("to that which is are was or as what where à que qui est ou où pour avec parce")
)

# Scripts written without spaces are split into pairs of characters.
_UNSPACED = "\u3040-\u30ff\u4e00-\u9fff\u0e00-\u0e7f"
_TERM = re.compile(rf"[{_UNSPACED}]{{1,2}}|[^\W\d_{_UNSPACED}][^\W_{_UNSPACED}]*")
_FILLERS = {  # by language, since "um" is a word in German and Portuguese
    "en": re.compile(r"(?<!\S)(?:[Uu][hm]|[Ee]rm|[Hh]mm|Mm),? (?=\w)|,? u[hm](?=[,.])"),
    "fr": re.compile(r"(?<!\S)[Ee]uh,? (?=\w)"),
}
_ACCENT = re.compile("[\u0300-\u036f]")
UNSPACED = re.compile(f"[{_UNSPACED}]")


def without_fillers(text: str, lang: str | None) -> str:
    filler = _FILLERS.get(lang or "")
    fluent = filler.sub("", text) if filler else text
    return fluent[0].upper() + fluent[1:] if text[0].isupper() else fluent


def stop_words(lang: str | None) -> frozenset[str]:
    return _STOP_WORDS.get(lang or "", _ANY_STOP_WORD)


def words_of(text: str) -> list[str]:
    return _TERM.findall(text.lower())


def terms_of(words: list[str], stop: frozenset[str]) -> list[str]:
    """The words that are not stop words, cut to six letters as a crude stem."""
    return [singular(word)[:6] for word in words if len(word) > 1 and word not in stop]


@lru_cache(maxsize=20_000)
def singular(word: str) -> str:
    """A key for comparing words, without accents or a plural ending. It is never displayed."""
    if not word.isascii():
        word = _ACCENT.sub("", unicodedata.normalize("NFD", word))
    return word[:-1] if len(word) > 3 and word[-1] in "sx" else word
