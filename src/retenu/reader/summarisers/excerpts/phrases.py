# ruff: noqa: E501
"""The wording, in English and French, that shows what a sentence or a section is for.

Patterns are for lower-case text with straight apostrophes, as `fold` makes it.
"""

import re


def fold(text: str) -> str:
    return text.lower().replace("’", "'")


def any_of(alternatives: str, before: str = r"\b(?=\w)", after: str = r"\b") -> re.Pattern[str]:
    """One pattern for the alternatives on all lines. By default, it matches only whole words."""
    lines = (line.strip() for line in alternatives.strip().splitlines())
    return re.compile(f"{before}(?:{'|'.join(lines)}){after}")


# A speaker's label, as in "Ann Roy: ". Unlike the others, it is matched on unfolded text.
SPEAKER = re.compile(r"^((?:[A-ZÀ-Ý][\w.-]{0,30} ){0,2}[A-ZÀ-Ý][\w-]{0,30}(?: \d)?) ?: ", re.M)
_NUMBER = r"(?:[\divx]{1,4}[.\d]* +)?"

ABSTRACT = any_of(
    r"abstract|résumé|(?:executive )?summary|tl;? ?dr|en bref|in brief|key takeaways|l'essentiel",
    before=_NUMBER,
    after=r"\s*(?:$|[:.—–])",
)
CONCLUSION = any_of(r"conclu\w+|discussion|bilan|final thoughts|wrapping up|verdict|en résumé")
BACKGROUND = any_of(r"(?:related|previous|prior) work|état de l'art|travaux \w+|appendix|annexe")
PAPER = any_of(r"abstract|résumé|r[eé]f[eé]rences", before=_NUMBER, after=r"\s*:?$")
BACK_MATTER = any_of(
    r"""
    r[eé]f[eé]rences(?: bibliographiques)?|bibliograph(?:y|ie)|works cited|footnotes|sources
    acknowledge?ments?|remerciements|funding|see also|voir aussi|[àa] lire aussi|further reading
    external links|liens externes|notes et références|about the authors?|[àa] propos de l'auteur
    related (?:articles|posts|stories)|comments|commentaires|(?:table of )?contents|sommaire
    table des matières|licen[cs]e|copyright|droits de reproduction|mentions légales|credits|crédits
    (?:list of )?illustrations|index|nutrition(?:al)?(?: \w+)?|(?:the )?full project gutenberg licen[cs]e
    """,
    before=_NUMBER,
    after=r"\s*:?$",
)
# Before a colon, these announce the author's main point.
THESIS = any_of(
    r"""
    (?:the |my |our )?(?:principle|thesis|(?:big |main |key )?idea|bottom line|takeaway|verdict)
    (?:le |la |l'|mon |ma |notre )?(?:principe|thèse|idée|essentiel|leçon)
    tl;? ?dr|in short|en bref|en résumé|conclusion
    """,
    after=r" ?: \w+ \w",
)
SUMS_UP = any_of(r"in (?:sum|short|summary|conclusion)|en (?:somme|résumé|conclusion)", after=",")
PURPOSE = any_of(r"""
    (?:this|the present) (?:paper|article|work|study|report|post|essay|talk|guide)
    (?:cet|cette|ce|le présent|la présente) (?:article|étude|travail|papier|rapport|billet)
    we (?:\w+ )?(?:propose|present|introduce|describe|investigate|argue|explore|develop)(?:e?d)?
    nous (?:\w+ )?(?:proposons|présentons|décrivons|étudions|intéressons|présenté|proposé)
    (?:our|my) (?:goal|aim|purpose|contribution)|notre (?:objectif|but|contribution)
    i (?:want|would like|am going) to (?:talk|tell|share|show|argue)
    i'(?:m going|d like|m here) to (?:talk|tell|share|show|argue)|je vais vous (?:parler|présenter)
    we(?:'re| are) here to
    (?:this|today's) meeting (?:is|will)|(?:our|the) agenda|ordre du jour
""")
FINDING = any_of(r"""
    we (?:have )?(?:show|shown|showed|find|found|demonstrated?|concluded?|decided|agreed)
    (?:results|experiments|findings) (?:show|suggest|indicate|demonstrate)|outperforms
    nous (?:montrons|avons montré|concluons)|résultats (?:\w+ )?(?:montrent|indiquent)
    we(?:'ll| will|'re going to|'re gonna) (?:go (?:with|for)|stick (?:with|to))|the decision
    (?:nous avons|on a|il a été|il est) (?:décidé|convenu)
    in (?:short|conclusion|summary)|en (?:conclusion|résumé|somme)
    the most important|le plus important
    i (?:believe|recommend|learned|realized)|je (?:crois|recommande|retiens)
""")
# Opening words that refer to the previous sentence.
DEPENDENT_OPENER = any_of(
    r"""
    he|she|it|they|his|her|its|their|this|that|these|those|such|both|another|others?|neither|nor
    the (?:latter|former|other|same|rest)|(?:some|most|many|all|one|none|each) of (?:th[eo]se|them)
    but|and|or|so|yet|also|however|thus|hence|therefore|then|instead|moreover|furthermore|still
    for (?:example|instance)|in (?:addition|contrast|other words|fact|particular)|as a result
    on the other hand|meanwhile|because|which|where|otherwise|finally|second(?:ly)?|third|next|here
    (?:in|for|with|to do|by doing|after|despite|at) (?:this|that|these|those|such|so)|either way
    after all|speaking of|even so|as such|later(?=,)|what's more|cause|additionally|similarly|likewise|nevertheless|specifically|consequently|again|yes|no(?=,)|plus
    ils?|elles?|ce|cet|cette|ces|cela|ça|ceci|c'|celui|celles?|ceux|son|sa|ses|leurs?|lui
    mais|et|ou|or|donc|car|ainsi|puis|ensuite|enfin|alors(?! qu)|aussi|sinon|oui|non(?=,)
    cependant|toutefois|pourtant|néanmoins|par (?:exemple|ailleurs|contre|conséquent)
    de (?:plus|même)|finalement|(?:dans|pour|avec|sans|à|après|malgré) (?:ce|cet|cette|ces|cela)
    en (?:effet|outre|revanche)|d'autre part|voici|voilà|d'autres|d'où|autrement dit
    de ce fait|du coup|dès lors|autre|quant (?:à|aux?)|de (?:son|leur) côté|là
    les deux|(?:selon|pour) (?:lui|elle|eux)
    """,
    before=r"\W*",
)
# The author grants a point before arguing against it, so the sentence alone gives the wrong side.
CONCESSION = any_of(r"""
    it(?:'s| is) true that|admittedly|granted(?=,)|to be (?:sure|fair)|sure(?=,)
    (?:i|we|you|one)(?:'d| would) (?:like to |love to )?(?:think|believe|hope|expect)|in theory
    (?:j'|on )aimerai[st] (?:bien )?(?:croire|penser)|en théorie|en apparence|at first (?:glance|sight)
    certes|il est vrai que|bien sûr(?=,)
""")
SUPPOSITION = any_of(r"suppos(?:e|ing|ons)|imagin(?:e|ons|ez)|let's (?:say|assume)|admettons")
# It opens the author's remark on the quotation before it, which is often ironic.
REMARK = any_of(r"which|except|translation(?=:)|in other words|ce qui|sauf que|autrement dit")
# An entry of a bibliography: "Roy AB, Lee C. Title", "Roy A et al. Title", or "Journal. 2013;131(3)".
REFERENCE_ENTRY = re.compile(
    r"^\W*(?:\S+ ){1,3}[A-Z-]{1,3}(?:(?:, (?:\S+ ){1,3}[A-Z-]{1,3})+\.|,? et al\.)(?: [A-Z]|$)"
    r"|(?:^|\. )(?:19|20)\d\d;\d+[(:]"
)
# What was left of "“Why?” Ann asked" when it was cut after the question.
SPEECH_TAG = any_of(
    r"(?:[\w-]+ ){1,2}(?:asked|said|replied|cried|shouted|demanded|wondered)",
    before="",  # it may begin with a dash
)
CAPTION_LABEL = any_of(r"(?:figure|fig\.|table|tableau|listing|photo) ?\d[\d.]*", after=r" ?[:.–—]")
# It names whom a letter is to, and not who speaks.
SALUTATION = any_of(r"(?:dear|ch[eè]re?s?) [\w -]{1,30}", after=" ?:")
# A pronoun as the subject, after a phrase that has none: "After the war, she left".
DELAYED_PRONOUN = re.compile(
    r"(?:after|before|during|in|at|on|for|with|après|avant|durant|pendant|en|dans|depuis|dès|à) "
    r"[^,]{1,50}, (?:he|she|they|elles?|ils|il(?! (?:y|n'y|faut|est|existe|s'agit)\b))\b"
)
# Openers that look dependent, but refer to nothing.
IMPERSONAL = any_of(r"""
    it(?:'s| is| was) (?:\w+ ){1,2}(?:to|that)|it (?:turns out|seems)|this (?:week|month|year|recipe)
    il (?:y|n'y|(?:ne )?faut|existe|est (?:\w+ ){1,2}(?:de|que))|cette (?:semaine|année|recette)
    ce (?:lundi|mardi|mercredi|jeudi|vendredi|samedi|dimanche|matin|soir)
""")
# Later in a sentence, these usually point back too, but less of the meaning is lost.
BACK_REFERENCE = frozenset({"these", "those", "this", "ces", "cette", "cet", "cela"})
# References to a figure, a listing, a section or a speaker that the note will not contain.
CROSS_REFERENCE = any_of(r"""
    (?:figure|fig\.|table|tableau|section|equation|équation|chapter|chapitre)s? \(?\d+
    as follows|the (?:following|above|foregoing)|(?:above|below)(?=[.,)]| (?:code|example|is|are|shows))
    ci-dess(?:ou|u)s|(?:next|previous|this|cette) section|sections? (?:suivante|précédente)s?
    (?:rest|remainder) of (?:this|the) paper|mentioned (?:earlier|before)|later in th\w+
    a similar|ce dernier|cette dernière|ces derniers|(?:he|she) (?:said|says|added)(?=[.,])|(?:a|e)-t-(?:il|elle)(?=[.,])
""")
CITATION = re.compile(r"(?:19|20)\d\d[a-c]?[);]|et al\b")
ADDITION = frozenset({"also", "latter", "également", "aussi", "quant"})
THANKS = any_of(r"thanks?|thx|merci|same (?:here|problem|issue)|même problème")
# Footers, credits, calls to action, and captions, which are in the present tense and end in a date.
BOILERPLATE = any_of(r"""
    all rights reserved|tous droits réservés|copyright \W?\d+|(?:use|utilise|utilisons des) cookies
    (?:our|this|notre|cette|la) newsletter|sign up (?:for|to)|subscribe (?:to|now|for|here)
    unsubscribe|(?:dés)?abonne[zr]|désinscri\w+|inscrivez-vous|(?:réservé|déjà) (?:aux )?abonnés?
    (?:receiv\w+|view|forward\w*) (?:you )?this (?:e-?mail|message)|(?:recevez|reçu) (?:cet? )(?:e-?mail|message|courriel)
    (?:manage|update) your (?:\w+ )?(?:preferences|subscription)|in your (?:browser|inbox)
    click here|cliquez ici|(?:follow|contact|e-?mail|support) (?:us|me)|(?:suivez|contactez|soutenez)-nous
    on (?:twitter|instagram|facebook) (?:at|and)|read more|lire aussi|share this|privacy policy
    in the comments|en commentaire|(?:originally|first) (?:published|appeared)
    getty images|photo credit|image (?:caption|source)|crédit photo|affiliate links?|advertisement
    ^(?:photo|image|illustration|credits?|crédits?|source|updated?)(?= ?:| by)|propos recueillis
    (?:reporting|editing|writing) by|(?:sponsored|compensated) by|opinions are|earn a commission
    we (?:would like to |also )?thank|nous remercions|thanks? (?:you|for|to (?:all|everyone))|(?:many|special) thanks|^https?|merci|remerciements
    (?:work|research) (?:was|is) (?:\w+ )?(?:supported|funded)|acknowledge?ments?|arxiv|doi|isbn
    in proceedings|^(?:19|20)\d\d[a-c]?\. \w+|project gutenberg|this ebook
    requests? for comment|(?:declined|reached out) (?:to|for) comment|will update this|pas (?:souhaité|donné suite)
    (?:close|end of) (?:this|the|our) meeting|(?:éditions|press|publishers)\b.{0,40}, \d{4}(?=\.$)
    (?:speaks|poses|attends|arrives|stands|walks|(?:is|are) (?:seen|\w+ed))\b.{0,200} \d\d?, \d{4}(?=\.$)
    keywords|mots[- ]cl[ée]s|contributed (?:to this|reporting)
""")
SOUND_LABEL = re.compile(r"[(\[](?:applau\w+|laughter|music|musique|rires?)[)\]]")
HESITATIONS = frozenset({"uh", "um", "mm", "hmm", "yeah", "okay", "oh", "euh", "bah", "hein"})
