# ruff: noqa: E501
"""The wording, in English and French, with which an author reports a claim or judges it."""

import re

from retenu.reader.summarisers.excerpts.phrases import any_of

_CLAIM = r"""
    (?:the |l'|le )?(?:claim|myth|misconception|rumou?r|affirmation|intox|mythe|rumeur)
    what (?:was|is being) claimed|idée reçue
"""
_CLAIM_NUMBER = r"(?: (?:#|n[°o]\.? ?)?\d+)?"
CLAIM_HEADING = any_of(_CLAIM, after=_CLAIM_NUMBER + r"\s*(?::|$)")
CLAIM_LABEL = any_of(_CLAIM + "claimed by", after=_CLAIM_NUMBER + r"\s*:")
RATING_HEADING = any_of(
    r"(?:our |the |ap's |notre |le )?(?:rating|verdict|ruling|assessment|évaluation)",
    after=r"\s*(?::|$)",
)
FACT_CHECK_TITLE = any_of(r"""
    fact[- ]?check\w*|debunk\w*|hoax|false(?:ly)?|misleading|^no(?=,)|^non(?=,)
    vrai ou fa(?:ux|ke)|d[ée]sintox|intox|infox|checknews|trompeu\w+
""")
_UNTRUE = (
    r"(?:false|wrong|untrue|not true|incorrect|misleading|baseless|unfounded|unsubstantiated"
    r"|unproven|fake|fabricated|nonsense|a myth|a hoax|a lie|not the case"
    r"|faux|fausses?|inexacte?s?|trompeu\w+|infondée?s?|erronée?s?|un mythe|une intox)"
)
VERDICT = re.compile(
    rf"\b(?:is|are|was|were|est|sont|it's|that's) (?:\w+ )?{_UNTRUE}\b"
    r"|\bno (?:\w+ )?(?:evidence|proof)\b|\baucune preuve\b|\brien ne (?:prouve|permet)\b"
)
CLAIM_WORDS = ("claim", "rumo", "affirmation", "rumeur")
# A sentence that denies the one before it.
REFUTATION = any_of(
    rf"""
    (?:this|that|it|(?:this|that|the|these|those) (?:claim|idea|belief|view|story)s?)(?:'s| is| are| was) (?:\w+ )?{_UNTRUE}
    (?:c'est|(?:cela|ceci|cette \w+) est|ces \w+ sont) (?:\w+ ){{0,3}}{_UNTRUE}
    (?:wrong|false|not so|not true|nonsense|faux|pas du tout)(?=\s?[.!:])
    (?:this|that|it) isn't (?:true|so|the case)|none of (?:this|that|it) is true
    they(?:'re| are) (?:wrong|mistaken)|nothing could be further|i disagree
    (?:you )?(?:shouldn't|should not|don't|do not) (?:\w+ )?believe (?:it|this|that|them|him|her)
    n'en croyez rien|il n'en est rien|rien n'est plus faux|ce n'est pas (?:vrai|le cas)|ils (?:ont tort|se trompent)
    """,
    before=r"(?:(?:but|yet|however|except|mais|or|pourtant|sauf que),? )?",
)
# The opening of a sentence that gives a view as other people's.
OTHERS_VIEW = any_of(r"""
    (?:some|many|most|critics|opponents|proponents|supporters|sceptics|skeptics|people)(?: \w+){0,3} (?:say|claim|argue|believe|think|insist|assume)
    (?:you|one) (?:might|may|could) (?:think|object|argue|assume)|conventional wisdom
    it is (?:often|commonly|widely) (?:said|claimed|believed|thought|assumed)
    the (?:\w+ )?(?:argument|story|theory|thinking) goes|according to (?:the |a )?(?:viral|rumou?r|posts?)
    (?:certains|beaucoup|d'aucuns)(?: \w+){0,3} (?:disent|affirment|pensent|croient|prétendent)
    on (?:entend|dit|croit|pense|lit) souvent|on pourrait (?:croire|penser|objecter)|[àa] en croire
    selon (?:certains|la rumeur|(?:ses|leurs|les) (?:détracteurs|partisans|opposants))
""")
CONTRAST = any_of(r"but|yet|however|in (?:fact|reality)|mais|or|pourtant|en (?:fait|réalité)")
REPORTING = any_of(r"""
    sa(?:id|ys?|ying)|told|tells|wr(?:ote|ites)|reads|(?:explain|add|warn|insist)(?:s|ed)?|claim(?:ed|ing)|(?<!the )(?<!these )claims
    (?:argue|state|note|declare|allege)[sd]?|tweeted|posted|according to
    selon|d'après|^pour|dit|écrit|prétend\w*
    (?:affirm|expliqu|déclar|assur|estim|ajout|soulign|rappel|précis|indiqu)(?:e|é|ent|ait|le)
""")


def judges_a_claim(folded: str) -> bool:
    return any(word in folded for word in CLAIM_WORDS) and bool(VERDICT.search(folded))
