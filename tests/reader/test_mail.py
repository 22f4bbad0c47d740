from datetime import date
from email.message import EmailMessage

import pytest

from support.office import document, refusal

PROSE = "Les abeilles quittent la ruche dès le matin, et elles sont de retour avant la nuit."


def message(text=PROSE, subject="Récolte d’été", **options):
    mail = EmailMessage()
    mail["From"], mail["To"] = "Léa Roy <lea@example.org>", "paul@example.org"
    mail["Subject"], mail["Date"] = subject, "Mon, 03 Feb 2020 10:00:00 +0100"
    mail.set_content(text, **options)
    return mail


@pytest.mark.parametrize("cte", ["8bit", "base64", "quoted-printable"])
@pytest.mark.parametrize("charset", ["utf-8", "iso-8859-1"])
def test_mail_gives_its_body_subject_sender_and_date(charset, cte):
    found = document(bytes(message(charset=charset, cte=cte)))
    assert (found.text, found.title, found.author) == (PROSE, "Récolte d’été", "Léa Roy")
    assert found.published == date(2020, 2, 3)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16"])
def test_mail_with_raw_accents_and_a_bad_date_is_read(encoding):
    data = f"From: Léa <a@b\nSubject: Récolte\nDate: hier\n\n{PROSE}".encode(encoding)
    found = document(data, "a.eml")
    assert (found.text, found.title, found.published) == (PROSE, "Récolte", None)


def test_only_one_version_of_the_body_is_kept():
    rich, hollow = message(), message()
    rich.add_alternative(f"<h1>Ruche</h1><p>{PROSE}</p>", subtype="html")
    hollow.add_alternative("<p>Voir le texte</p>", subtype="html")
    assert document(bytes(rich)).text == f"# Ruche\n\n{PROSE}"
    assert document(bytes(hollow)).text == PROSE


def test_attachments_are_named_and_a_forwarded_message_is_read():
    mail = message("Voici.")
    mail.add_attachment(b"%PDF-", "application", "pdf", filename="été.pdf")
    mail.add_attachment(message(subject="Ruche"))
    found = document(bytes(mail))
    assert found.text == f"Voici.\n\n## Ruche\n\n{PROSE}"
    assert found.unread == ("the attachment été.pdf",)


def test_mail_that_is_only_an_attachment_is_empty_and_names_it():
    mail = message("")
    mail.add_attachment(b"%PDF-", "application", "pdf", filename="a.pdf")
    failure = refusal(bytes(mail))
    assert failure.code == "empty"
    assert "a.pdf" in failure.message


def test_flowed_lines_are_joined():
    mail = message("Les abeilles \ndansent.\n", params={"format": "flowed"})
    assert document(bytes(mail)).text == "Les abeilles dansent."


def test_encrypted_mail_is_refused():
    assert refusal(bytes(message("-----BEGIN PGP MESSAGE-----\n\nhQEM"))).code == "encrypted"


def test_mailbox_is_not_taken_for_one_message():
    one = b"From lea@example.org Mon Feb  3 10:00:00 2020\n" + bytes(message()) + b"\n"
    assert document(one).text == PROSE
    assert refusal(one * 2).code == "unsupported"


def test_saved_page_gives_its_article_and_not_its_frames():
    saved = EmailMessage()
    saved["From"], saved["Subject"] = "<Saved by Blink>", "La ruche"
    page = f"<html><nav><a href='/'>Accueil</a></nav><article><p>{PROSE * 4}</p></article></html>"
    saved.set_content(page, subtype="html", charset="cp1252", cte="quoted-printable")
    saved.add_related("<p>Publicité</p>", subtype="html")
    found = document(bytes(saved))
    assert (found.kind, found.text, found.title) == ("page", PROSE * 4, "La ruche")
