"""Recognise a page served in place of the one asked for: a challenge, a consent, a login, an error.

A blocked page is short and addresses the visitor. An article about such pages is longer, or only
quotes them.
"""

import re
from typing import NamedTuple

from lxml.html import HtmlElement

from retenu.reader.sources.web.blocks import Block, BlockKind


class _BlockedPage(NamedTuple):
    name: str
    title: re.Pattern[str]
    sentence: re.Pattern[str]


def _blocked_page(name: str, title: str, sentence: str) -> _BlockedPage:
    return _BlockedPage(name, re.compile(rf"\W*(?:{title})\W*"), re.compile(rf"\b(?:{sentence})"))


_PAYWALL = (
    r"(?:subscribe|sign in|log ?in|register|create an? (?:free )?account)\b.{0,40} to "
    r"(?:continue|keep reading|read|view|see|access|unlock)|(?:subscribers|members)[- ]only"
    r"|(?:only available to|reserved for|is for) (?:\w+ )?(?:subscribers|members)"
    r"|preview of subscription content|upgrade to paid"
    r"|you(?:'ve| have) (?:reached|read|used) (?:all )?(?:of )?your .{0,20}(?:limit|free articles)"
    r"|(?:nur|exklusiv) für abonnenten|weiterlesen mit|(?:solo|exclusivo) para suscr"
    r"|suscríbete para (?:seguir|continuar|leer)|riservato agli abbonati"
    r"|réservée? (?:aux|à nos) (?:abonné|membre)|il vous reste [\d.,]+ ?% "
    r"|(?:abonnez|connectez|identifiez|inscrivez)-vous\b.{0,40} pour "
    r"(?:continuer|lire|accéder|voir)"
)
_BLOCKED_PAGES = (
    _blocked_page(
        "a check against robots",
        r"just a moment|one moment,? please|one more step|attention required|are you (?:a )?"
        r"(?:robot|human)|(?:security|robot|bot|browser) (?:check(?:point)?|verification)|captcha"
        r"|(?:human )?verification(?: required)?"
        r"|pardon our interruption|client challenge|ddos-guard"
        r"|checking your browser.*|making sure you're not a bot|un instant|un momento"
        r"|vérification(?: de sécurité| requise| en cours)?|êtes-vous un (?:robot|humain)",
        r"(?:verify(?:ing)?|confirm|prove|make sure|making sure|know) (?:that )?you(?:'re| are) "
        r"(?:not )?(?:a )?(?:human|robot|bot)|checking (?:your browser|if the site connection)"
        r"|enable (?:javascript|js) and (?:cookies|disable)|review the security of your connection"
        r"|complete the (?:security check|captcha|challenge)|unusual (?:traffic|activity) from your"
        r"|you (?:have been|were) blocked|think you (?:were|are) a bot|press (?:&|and) hold"
        r"|(?:you\b.{0,40} and|you're|you are) not a (?:ro)?bot"
        r"|request unsuccessful|ray id|incident id"
        r"|your (?:request|ip(?: address)?) (?:has been|was) blocked"
        r"|this (?:web)?site (?:is using|uses) a security service|enter the characters you see"
        r"|vous (?:n')?êtes (?:pas |bien )?(?:un )?(?:robot|humain)|vous avez été bloqué"
        r"|vérifi\w+ (?:de )?(?:votre navigateur|la sécurité de votre connexion)"
        r"|active[rz] javascript et les cookies|trafic (?:exceptionnel|inhabituel)"
        r"|dass sie (?:ein mensch|kein roboter)|que (?:no )?eres (?:un )?(?:humano|robot)",
    ),
    _blocked_page(
        "a consent page",
        r"before you continue(?: to \w+)?|avant (?:de continuer|d'accéder à \w+)|bevor sie .{0,30}"
        r"|(?:cookie|privacy) (?:consent|settings|preferences)|your privacy(?: choices| matters)?"
        r"|we (?:value|care about|respect) your privacy|consent(?:ement)?"
        r"|(?:gestion|paramètres) des cookies|vos (?:choix|paramètres) de confidentialité",
        r"we(?:,? and our (?:\d+ )?partners,?)? (?:will )?(?:also )?(?:use|store)\b.{0,40}"
        r"(?:cookies|device)|(?:web)?site uses cookies|(?:accept|reject) (?:all|cookies)"
        r"|your (?:consent|privacy (?:settings|choices))|manage (?:your )?(?:cookies|preferences)"
        r"|nous\b.{0,30}(?:utilis|stock|dépos)ons\b.{0,40}(?:cookies|traceurs|appareil)"
        r"|nos (?:\d+ )?partenaires\b.{0,40}cookies|site utilise des cookies|votre consentement"
        r"|tout (?:accepter|refuser)|continuer sans accepter"
        r"|accepte[rz] (?:les cookies|et continuer)"
        r"|wir (?:verwenden|nutzen) cookies|alle akzeptieren|utilizamos cookies",
    ),
    _blocked_page(
        "a login or subscription page",
        r"(?:please )?(?:log|sign)[- ]?(?:in|up)(?: (?:to|or) .{1,30}| required)?|se connecter"
        r"|connexion(?: requise)?|(?:connectez|identifiez)-vous"
        r"|(?:authent|ident)ification(?: requise)?"
        r"|authentication required|anmeld(?:en|ung)|iniciar sesión|subscribe to (?:read|continue)",
        rf"{_PAYWALL}|you (?:must|need to|have to) (?:be )?(?:log|sign)\w* ?in"
        r"|please (?:log|sign) ?in"
        r"|forgot(?:ten)? (?:your )?password|(?:already|don't) have an account|already a subscriber"
        r"|vous devez (?:être connecté|vous (?:connecter|identifier))"
        r"|veuillez vous (?:connecter|ident)"
        r"|mot de passe oublié|déjà abonné|pas encore de compte",
    ),
    _blocked_page(
        "an error page",
        r"(?:oops\W+|oups\W+|sorry\W+)?(?:(?:error |erreur |http )?(?:40[0-5]|410|429|50[0-4])"
        r"(?: error)?|(?:(?:error |erreur )?[45]\d\d\W+)?(?:error|erreur|(?:page |file )?not found"
        r"|forbidden|unauthorized|access (?:to this page has been )?denied|too many requests"
        r"|(?:service|site|page) (?:temporarily )?unavailable"
        r"|bad gateway|(?:internal )?server error"
        r"|gateway time-?out|something went wrong|(?:site |down for |under |en )+maintenance"
        r"|page (?:introuvable|non trouvée|inexistante)|accès (?:refusé|interdit)"
        r"|service (?:temporairement )?indisponible|seite nicht gefunden|página no encontrada))",
        r"(?:page|url|article|content) (?:that )?you"
        r"(?:'re| are| were| have)? (?:looking for|requested)"
        r"|(?:this|that|requested) (?:page|url)\b.{0,40}"
        r"(?:not|n't|no longer) (?:be )?(?:found|exist|avail)"
        r"|we (?:can't|couldn't|cannot|could not) find (?:the|that|this) page|try again later"
        r"|you do(?:n't| not) have permission to access|not available in your (?:country|region)"
        r"|page (?:que vous (?:re)?cherchez|(?:que vous avez )?demandée)"
        r"|cette page n'existe (?:pas|plus)"
        r"|une erreur (?:est survenue|s'est produite)|réessayer (?:plus tard|ultérieurement)",
    ),
)
_NEEDS_SCRIPT = re.compile(
    r"\b(?:enable|turn on|requires?|needs?|without|active[rz]|nécessite|sans) (?:le )?javascript"
    r"|javascript (?:is |must be |est |doit être )?(?:required|disabled|enabled|not avail|requis"
    r"|(?:dés)?activé)|^(?:loading|chargement)\b.{0,20}$"
)
_QUOTATION = re.compile(r'“[^”]{0,200}”|«[^»]{0,200}»|"[^"]{0,200}"|`[^`]{0,200}`')
_TITLE_PARTS = re.compile(r" [-–—|·•/] ")
_SENTENCE_END = re.compile(r"(?<=[.!?…])\s+|\n")

# Sizes of the main text, in characters.
_TINY_PAGE_LENGTH = 400
_SHORT_PAGE_LENGTH = 1_500
_MAX_BLOCKED_PAGE_LENGTH = 4_000


def identify(titles: list[str], blocks: list[Block], asks_password: bool) -> str | None:
    """Name the kind of blocked page, or return None. `titles` are its title and headline."""
    size = sum(len(block.text) for block in blocks)
    if size > _MAX_BLOCKED_PAGE_LENGTH:
        return None
    parts = [part for title in titles for part in _TITLE_PARTS.split(_fold(title))]
    sentences = _sentences(blocks)
    for blocked_page in _BLOCKED_PAGES:
        matching = [sentence for sentence in sentences if blocked_page.sentence.search(sentence)]
        share = sum(map(len, matching)) / max(size, 1)
        if any(map(blocked_page.title.fullmatch, parts)):
            if size < _TINY_PAGE_LENGTH or (matching and size < _SHORT_PAGE_LENGTH) or share > 0.2:
                return blocked_page.name
        elif share > 0.5 or (share > 0.3 and len(matching) > 1 and size < _SHORT_PAGE_LENGTH):
            return blocked_page.name
    if (
        asks_password
        and all(len(block.text) < 80 for block in blocks)
        and size < _TINY_PAGE_LENGTH / 2
    ):
        return "a login page"
    return None


def fallback_blocks(root: HtmlElement) -> list[Block]:
    """The text shown to browsers without scripts or frames, often all that a challenge has."""
    texts = ((e, " ".join(e.text_content().split())) for e in root.iter("noscript", "iframe"))
    return [Block(element, BlockKind.TEXT, text) for element, text in texts if text]


def only_asks_for_javascript(blocks: list[Block]) -> bool:
    size = sum(len(block.text) for block in blocks)
    if size > _TINY_PAGE_LENGTH:
        return False
    return sum(map(len, filter(_NEEDS_SCRIPT.search, _sentences(blocks)))) > size / 3


def stops_at_paywall(kept: list[Block], page: list[Block]) -> bool:
    """Whether a short text is followed at once by an invitation to pay for the rest."""
    if sum(len(block.text) for block in kept) > _MAX_BLOCKED_PAGE_LENGTH:
        return False
    end = page.index(kept[-1])
    around = [block for block in page[max(0, end - 2) : end + 4] if block.linked < 0.8]
    return offers_the_rest(around)


def offers_the_rest(blocks: list[Block]) -> bool:
    return any(re.search(_PAYWALL, sentence) for sentence in _sentences(blocks))


def _sentences(blocks: list[Block]) -> list[str]:
    """The page's sentences in lower case, without code or quotations."""
    own = (
        b.text
        for b in blocks
        if b.kind != BlockKind.CODE and all(e.tag != "blockquote" for e in b.path)
    )
    return _SENTENCE_END.split(_QUOTATION.sub("", _fold("\n".join(own))))


def _fold(text: str) -> str:
    return text.lower().replace("’", "'")
