"""The fixed words of a note (headings, labels and locators), in English and in French."""

from typing import NamedTuple


class Wording(NamedTuple):
    """The defaults are the English words."""

    why: str = "Why I kept it:"
    summary: str = "Summary"
    points: str = "Key points"
    highlights: str = "Highlights"
    not_in_text: str = "not found in the kept text"
    added_on: str = "Added on {}"
    title: str = "Title:"
    tags: str = "Tags:"
    untagged: str = "Tags removed:"
    dropped_reason: str = "Reason removed:"
    outline: str = "Outline"
    source: str = "Source"
    ingredients: str = "Ingredients"
    steps: str = "Steps"
    question: str = "Question"
    answers: str = "Answers"
    overview: str = "Overview"
    colon: str = ":"
    excerpts: str = "Excerpts: the source's own sentences, chosen without a model."
    whole: str = "The source is short: this is all of it."
    all_that_was_read: str = "This is what was read. Part of the source was not: see below."
    beginning: str = "This is only the beginning: the kept text has the rest."
    model: str = "Written by {}. Each quote was found in the source; a point may still misread it."
    model_failed: str = "The model failed, so excerpts were used: {}"
    synthesis_coming: str = (
        "The model’s synthesis is coming. If it does not, `retenu status` says why, "
        "and `retenu redo {}` asks again."
    )
    dropped: str = "Points dropped because no support was found in the source: {}."
    unsourced: str = "⚠ This has a figure that is not in the source."
    unsupported: str = "⚠ No support was found for this; the quote is the one the model cited."
    more: str = "and {} more"
    deposited: str = "Deposited:"
    saved_from: str = "Saved from, according to the file:"
    kept: str = "Kept text:"
    copy: str = "copy"
    original: str = "Original:"
    archive: str = "Archive:"
    revises: str = "Revises an earlier note:"
    resembles: str = "Resembles an earlier note:"
    changed: str = "What changed"
    before: str = "Before:"
    after: str = "Now:"
    added: str = "Added:"
    removed: str = "Removed:"
    more_changes: str = "There are more changes: compare the two kept texts."
    unread: str = "Not read:"
    page: str = "p."
    slide: str = "slide"
    paragraph: str = "paragraph"


_FRENCH = Wording(
    why="Pourquoi je l’ai gardé :",
    summary="Résumé",
    points="Points clés",
    highlights="Passages surlignés",
    not_in_text="introuvable dans le texte conservé",
    added_on="Ajouté le {}",
    title="Titre :",
    tags="Étiquettes :",
    untagged="Étiquettes retirées :",
    dropped_reason="Raison retirée :",
    outline="Plan",
    ingredients="Ingrédients",
    steps="Étapes",
    answers="Réponses",
    overview="Vue d’ensemble",
    colon="\u00a0:",
    excerpts="Extraits : des phrases de la source, choisies sans modèle.",
    whole="La source est courte : la voici en entier.",
    all_that_was_read="Voici ce qui a été lu. Une partie de la source manque : voir plus bas.",
    beginning="Ce n’est que le début : la suite est dans le texte conservé.",
    model="Rédigé par {}. Chaque citation figure dans la source ; un point peut mal la lire.",
    model_failed="Le modèle a échoué, d’où ces extraits : {}",
    synthesis_coming=(
        "La synthèse du modèle arrive. Si elle tarde, `retenu status` dit pourquoi, "
        "et `retenu redo {}` la redemande."
    ),
    dropped="Points écartés faute d’appui trouvé dans la source : {}.",
    unsourced="⚠ Contient un chiffre absent de la source.",
    unsupported="⚠ Aucun appui trouvé ; la citation est celle qu’indique le modèle.",
    more="et {} de plus",
    deposited="Déposé :",
    saved_from="Provenance, d’après le fichier :",
    kept="Texte conservé :",
    copy="copie",
    original="Original :",
    archive="Archive :",
    revises="Révise une note antérieure :",
    resembles="Ressemble à une note antérieure :",
    changed="Ce qui a changé",
    before="Avant :",
    after="Maintenant :",
    added="Ajouté :",
    removed="Retiré :",
    more_changes="Il y a d’autres changements : comparez les deux textes conservés.",
    slide="diapo",
    paragraph="paragraphe",
    unread="Non lu :",
)


def wording(lang: str | None) -> Wording:
    return _FRENCH if lang == "fr" else Wording()
