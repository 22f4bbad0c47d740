import pytest

from support.office import document, refusal
from support.prose import diary

MENU = '<nav><a href="/">Home</a> <a href="/help">Help</a></nav>'
PASSWORD = '<form><label>E-mail</label><input name="u"><input type="password"></form>'


def page(title, text, more=""):
    paragraphs = "".join(f"<p>{line}</p>" for line in text.split("\n") if line)
    return f"<html><title>{title}</title><body>{MENU}<main>{paragraphs}</main>{more}</body></html>"


BLOCKED_PAGES = {
    "challenge": page("Just a moment...", "Enable JavaScript and cookies to continue"),
    "challenge under the site's name": page(
        "example.org",
        "Verifying you are human. This may take a few seconds.\n"
        "example.org needs to review the security of your connection before proceeding.",
    ),
    "challenge with no text": "<html><title>Just a moment...</title><script>go()</script></html>",
    "challenge in noscript": "<html><title>example.org</title><body><noscript>Please enable JS "
    "and disable any ad blocker</noscript><script>go()</script></body></html>",
    "firewall": page(
        "Attention Required! | Cloudflare",
        "Sorry, you have been blocked\nYou are unable to access example.org\n"
        "This website is using a security service to protect itself from online attacks. The "
        "action you just performed triggered the security solution. There are several actions that "
        "could trigger this block including submitting a certain word or phrase, or malformed data."
        "\nYou can email the site owner to let them know you were blocked.",
    ),
    "challenge in a frame": '<html><body><iframe src="/check">Request unsuccessful. Incident ID: '
    "12-34</iframe></body></html>",
    "unusual traffic": page(
        "https://example.org/search",
        "Our systems have detected unusual traffic from your computer network. This page checks to "
        "see if it's really you sending the requests, and not a robot.",
    ),
    "French challenge": page("Le Journal", "Merci de confirmer que vous n’êtes pas un robot."),
    "German challenge": page("Zeitung", "Bitte bestätigen Sie, dass Sie ein Mensch sind."),
    "consent": page(
        "Before you continue",
        "We use cookies and data to deliver and maintain our services, and to measure audiences.\n"
        "If you choose to accept all, we will also use cookies and data to show personalised ads.",
    ),
    "consent under the article's title": page(
        "Why bees dance",
        "We and our 842 partners store and access information on your device, such as cookies, and "
        "process personal data.\nYou can manage your preferences at any time.",
    ),
    "French consent": page(
        "Le Journal",
        "Avec votre accord, nous et nos partenaires utilisons des cookies pour la publicité.\n"
        "Vous pouvez retirer votre consentement à tout moment.",
    ),
    "login": page("Sign in | Field Notes", "Welcome back.", PASSWORD),
    "bare login form": page("Field Notes", "", PASSWORD),
    "login asked": page("Forum", "You must be logged in to view this page."),
    "paywall": page("Why bees dance", "Subscribe now to continue reading.\nAlready a subscriber?"),
    "French paywall": page("Les abeilles", "Cet article est réservé aux abonnés."),
    "not found": page(
        "Page not found - Field Notes", "Try the search box, or go to the home page."
    ),
    "not found under the site's name": page(
        "Field Notes", "Sorry, the page you are looking for has moved or never was."
    ),
    "French not found": page("Erreur 404", "Cette page n’existe pas."),
    "denied": page("Access Denied", "You don't have permission to access this server."),
    "gateway": "<html><title>502 Bad Gateway</title><h1>502 Bad Gateway</h1><hr>nginx</html>",
    "maintenance": page("Site en maintenance", "Nous revenons très vite."),
    "rate limit": page("Field Notes", "Too many requests. Please try again later."),
}

ARTICLES = {
    "about challenges": page(
        "Just a moment: how bot checks work",
        "Many sites now open on a page that says “Verifying you are human” and then “Enable "
        "JavaScript and cookies to continue”.\nBehind it, a script times the browser as it solves "
        "a puzzle, and sends the result to the server, which gives a token in return.",
    ),
    "titled like a blocked page": page("Access denied", diary(8)),
    "about consent": page(
        "Your privacy",
        "The regulator has fined two publishers whose banners made it harder to refuse than to "
        "accept cookies.\n" + diary(20),
    ),
    "about errors": page(
        "404",
        "The status code was named in 1992, and no room at CERN ever had that number.\n" + diary(5),
    ),
    "short, under a banner": page(
        "Swarm in the park",
        "A swarm settled on a bench in the park on Monday, and a keeper took it away by noon.",
        '<div class="cookie-banner"><p>We use cookies to improve your visit. Accept all or manage '
        "your preferences.</p></div>",
    ),
    "short, beside a login form": page(
        "Swarm in the park",
        "A swarm settled on a bench in the park on Monday, and a keeper took it away by noon.",
        f"<aside>{PASSWORD}<p>Forgot your password?</p></aside>",
    ),
}


@pytest.mark.parametrize("name", BLOCKED_PAGES)
def test_blocked_page_is_refused(name):
    assert refusal(BLOCKED_PAGES[name]).code == "blocked"


@pytest.mark.parametrize("name", ARTICLES)
def test_article_is_not_taken_for_a_blocked_page(name):
    first_paragraph = ARTICLES[name].partition("<p>")[2].partition("</p>")[0]
    found = document(ARTICLES[name])
    assert found.text.startswith(first_paragraph)
    assert not found.unread


def test_refusal_names_the_blocked_page_and_its_title():
    assert (
        "a check against robots (Just a moment...)" in refusal(BLOCKED_PAGES["challenge"]).message
    )


def test_opening_before_a_paywall_is_kept_and_said_to_be_cut():
    offer = '<div class="subscribe"><p>Subscribe now to continue reading.</p></div>'
    found = document(page("The keeper's book", diary(6), offer))
    assert found.text == diary(6)
    assert "paywall" in found.unread[0]
