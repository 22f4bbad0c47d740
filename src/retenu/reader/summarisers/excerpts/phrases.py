"""The wording, in English and French, that shows what a sentence or a section is for.

Patterns are for lower-case text with straight apostrophes, as `fold` makes it.
"""

import re


def fold(text: str) -> str:
    return text.lower().replace("’", "'")


def _phrases(alternatives: str, before: str = r"(?<!\w)", after: str = r"\b") -> re.Pattern[str]:
    lines = (line.strip() for line in alternatives.strip().splitlines())
    return re.compile(f"{before}(?:{'|'.join(lines)}){after}")


# A speaker's label, as in "Ann Roy: ". Unlike the others, it is matched on unfolded text.
SPEAKER = re.compile(r"^(?:[A-Z][\w.]* ){0,2}[A-Z]\w*: ", re.M)
_NUMBER = r"(?:[\divx]{1,4}[.\d]* +)?"

ABSTRACT = _phrases(
    r"abstract|résumé|(?:executive )?summary|tl;? ?dr|en bref|in brief|key takeaways|l'essentiel",
    before=_NUMBER,
    after=r"\s*(?:$|[:.—–])",
)
CONCLUSION = _phrases(r"conclu\w+|discussion|bilan|final thoughts|wrapping up|verdict|en résumé")
BACKGROUND = _phrases(r"(?:related|previous|prior) work|état de l'art|travaux \w+|appendix|annexe")
# Headings of sections that state a claim only to refute it.
REFUTED_CLAIM = _phrases(r"(?:the )?(?:claim|myth)|idée reçue|intox", after=r"\s*:?$")
BACK_MATTER = _phrases(
    r"""
    r[eé]f[eé]rences(?: bibliographiques)?|bibliograph(?:y|ie)|works cited|footnotes|sources
    acknowledge?ments?|remerciements|funding|see also|voir aussi|[àa] lire aussi|further reading
    external links|liens externes|notes et références|about the authors?|[àa] propos de l'auteur
    related (?:articles|posts|stories)|comments|commentaires|(?:table of )?contents|sommaire
    table des matières|licen[cs]e|(?:the )?full project gutenberg licen[cs]e
    """,
    before=_NUMBER,
    after=r"\s*:?$",
)
# Before a colon, these announce the author's main point.
THESIS = _phrases(
    r"""
    (?:the |my |our )?(?:principle|thesis|(?:big |main |key )?idea|bottom line|takeaway|verdict)
    (?:le |la |l'|mon |ma |notre )?(?:principe|thèse|idée|essentiel|leçon)
    tl;? ?dr|in short|en bref|en résumé|conclusion
    """,
    after=r" ?: \w+ \w",
)
SUMS_UP = _phrases(r"in (?:sum|short|summary|conclusion)|en (?:somme|résumé|conclusion)", after=",")
PURPOSE = _phrases(r"""
    (?:this|the present) (?:paper|article|work|study|report|post|essay|talk|guide)
    (?:cet|cette|ce|le présent|la présente) (?:article|étude|travail|papier|rapport|billet)
    we (?:\w+ )?(?:propose|present|introduce|describe|investigate|argue|explore|develop)(?:e?d)?
    nous (?:\w+ )?(?:proposons|présentons|décrivons|étudions|intéressons|présenté|proposé)
    (?:our|my) (?:goal|aim|purpose|contribution)|notre (?:objectif|but|contribution)
    i (?:want|would like|am going) to (?:talk|tell|share|show|argue)
    i'(?:m going|d like|m here) to (?:talk|tell|share|show|argue)|je vais vous (?:parler|présenter)
    we(?:'re| are) here to|(?:on est|nous sommes) (?:là|ici) (?:aujourd'hui )?pour
    (?:this|today's) meeting|(?:our|the) agenda|ordre du jour
""")
FINDING = _phrases(r"""
    we (?:have )?(?:show|shown|showed|find|found|demonstrated?|concluded?|decided|agreed)
    (?:results|experiments|findings) (?:show|suggest|indicate|demonstrate)|outperforms
    nous (?:montrons|avons montré|concluons)|résultats (?:\w+ )?(?:montrent|indiquent)
    in (?:short|conclusion|summary)|en (?:conclusion|résumé|somme)
    the most important|le plus important
    i (?:believe|prefer|recommend|learned|realized)|je (?:crois|préfère|recommande|retiens)
""")
# Opening words that refer to the previous sentence.
DEPENDENT_OPENER = _phrases(
    r"""
    he|she|it|they|his|her|its|their|this|that|these|those|such|both|another|others?|the latter
    but|and|or|so|yet|also|however|thus|hence|therefore|then|instead|moreover|furthermore|still
    for (?:example|instance)|in (?:addition|contrast|other words|fact|particular)|as a result
    on the other hand|meanwhile|because|which|where|otherwise|finally|second(?:ly)?|third|next|here
    il(?! (?:y|n'y|faut|a fallu|existe)\b)|elles?|ils|ce|cet|cette|ces|cela|ça|ceci|c'|celui|celle
    ceux|son|sa|ses|leurs?|lui|mais|et|ou|or|donc|car|ainsi|puis|ensuite|enfin|alors|aussi|sinon
    cependant|toutefois|pourtant|néanmoins|par (?:exemple|ailleurs|contre|conséquent)
    de (?:plus|même)|finalement|additionally|similarly|likewise|nevertheless|yes|oui
    en (?:effet|outre|revanche)|d'autre part|pour (?:cela|ce faire)|sans cela|même|voici|voilà
    (?:entre )?les deux|selon (?:lui|elle|eux)
    """,
    before=r"\W*",
)
# References to a figure, a section or a speaker that the note will not contain.
CROSS_REFERENCE = _phrases(r"""
    (?:figure|fig\.|table|tableau|section|equation|équation|chapter|chapitre)s? \(?\d+
    as follows|the following|(?:see|shown|described|listed) (?:above|below)|ci-dess(?:ou|u)s
    (?:next|previous|this|cette) section|sections? suivantes?
    (?:rest|remainder) of (?:this|the) paper
    (?:19|20)\d\d[a-c]?(?=[);])|et al
    ce dernier|cette dernière|ces derniers|(?:he|she) (?:said|says|added)|t-(?:il|elle)
""")
ADDITION = _phrases(r"also|too(?=[.,])|the latter|également|aussi|quant à|de son côté")
BOILERPLATE = _phrases(r"""
    all rights reserved|tous droits réservés|copyright \W?\d+|(?:use|utilise|utilisons des) cookies
    (?:our|notre) newsletter|sign up (?:for|to)|subscribe (?:to|now)|abonnez-vous|inscrivez-vous
    click here|cliquez ici|follow us|suivez-nous|read more|lire aussi|share this|privacy policy
    getty images|photo credit|image (?:caption|source)|crédit photo|affiliate links?|advertisement
    we (?:would like to |also )?thank|nous remercions|thanks? (?:you|for)|merci|remerciements
    (?:work|research) (?:was|is) (?:\w+ )?(?:supported|funded)|acknowledge?ments?|arxiv|doi|isbn
    in proceedings|^(?:19|20)\d\d[a-c]?\. \w+
    keywords|mots[- ]cl[ée]s|contributed to this (?:report|story)
""")
SOUND_LABEL = re.compile(r"[(\[](?:applau\w+|laughter|music|musique|rires?)[)\]]")
HESITATIONS = frozenset({"uh", "um", "mm", "hmm", "yeah", "okay", "oh", "euh", "bah", "hein"})
