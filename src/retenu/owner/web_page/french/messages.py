"""The refusals and search notices that the page can meet, as patterns, each with its French."""

_WORDS_ONLY = "Recherche par mots seulement"
_REBUILD = "« retenu search --rebuild »"
_TURN_ON = (
    "La recherche par le sens trouve les notes écrites en d’autres mots ou dans une autre langue. "
    "Pour l’activer, ce qui télécharge un modèle,"
)

# The first that matches is used.
MESSAGES = {
    # Depositing
    "there is no text, file or url": "Il n’y a ni texte, ni fichier, ni lien.",
    "the text is over 1 MB.*": "Le texte dépasse 1 Mo : coupez la liste, ou envoyez un fichier.",
    "one request takes (.+) MB at most.*": r"Un envoi pèse au plus \1 Mo : "
    "passez par la boîte de dépôt ou par « retenu add ».",
    ".+ takes .+ characters at most": "Un champ est trop long.",
    "url must be an http or https link": "Seul un lien http ou https peut être déposé.",
    "it had no content to keep.*": "Il n’avait aucun contenu à garder : déposez-le de nouveau.",
    "no duplicate or dismissed deposit has this id": "Ce dépôt ne peut pas être repris.",
    "nothing waiting or held has .*": "Ce dépôt n’est plus en attente.",
    # Changing a note
    "no note has this id": "Aucune note n’a cet identifiant.",
    "give a title, a reason, a tag or a highlight": "Donnez un titre, une raison, un tag "
    "ou un passage.",
    "the title is empty": "Le titre est vide.",
    "a title has at most (.+) characters": r"Un titre a au plus \1 caractères.",
    "a reason or a highlight is empty": "Une raison ou un passage est vide.",
    '"?(.*?)"? cannot be a tag': r"« \1 » ne peut pas être un tag.",
    "the tag (.+) is both added and removed": r"Le tag \1 est à la fois ajouté et retiré.",
    "the note has no tag (.+?): .*": r"La note n’a pas le tag \1.",
    "the kept text is missing or was altered.*": "Le texte gardé manque ou a été modifié : "
    "voir « retenu verify ».",
    "the source was read again meanwhile.*": "La source a été relue entre-temps : "
    "rechargez la page.",
    ".+ is not in the kept text": "Ce passage n’est pas dans le texte gardé.",
    "it was forgotten meanwhile": "La note a été oubliée entre-temps.",
    ".+ cannot be restored, since (.+) was deleted or moved": "La note ne peut pas être "
    r"restaurée : \1 a été supprimé ou déplacé.",
    ".+ came in a file whose other links .*": "Elle vient d’une liste dont d’autres liens sont "
    "en attente ou bloqués : relancez-les ou écartez-les d’abord.",
    ".+, and not filed: .*": "Ce dépôt n’est pas classé : écartez-le avant de l’oublier.",
    # Reading
    "there is nothing at this address": "Il n’y a rien à cette adresse.",
    "the note has no such file": "La note n’a pas ce fichier.",
    "this address has expired.*": "Cette adresse a expiré : ouvrez le fichier depuis sa note.",
    "(.+) is missing(?: or has changed)?: see `retenu verify`": r"\1 manque ou a changé : "
    "voir « retenu verify ».",
    # Searching
    "a filter takes (.+) tags at most": r"Un filtre compte au plus \1 tags.",
    "(.+) takes a number, 1 or more": r"\1 doit être un nombre, au moins 1.",
    "Search by meaning finds .* install its extra [(](.+)[)], then .*": f"{_TURN_ON} "
    rf"installez son extension (\1), puis lancez {_REBUILD}.",
    "Search by meaning finds .*": f"{_TURN_ON} lancez {_REBUILD}.",
    "Searched by words only: .* install its extra [(](.+)[)], then .*": f"{_WORDS_ONLY} : "
    rf"installez l’extension (\1), puis lancez {_REBUILD}.",
    "Searched by words only: .+ is missing. To get it.*": f"{_WORDS_ONLY} : le modèle manque. "
    f"Pour l’obtenir, lancez {_REBUILD}.",
    "Searched by words only: .+ notes are indexed by meaning.*": f"{_WORDS_ONLY} : des notes "
    f"restent à indexer par le sens. Le service, ou {_REBUILD}, s’en charge.",
    "Searched by words only: .+ Run .*": f"{_WORDS_ONLY}, après une erreur. Lancez {_REBUILD}.",
    "Searched by words only: .*": f"{_WORDS_ONLY} : vérifiez le réglage EMBEDDING_MODEL.",
    # Last, since other messages end in the same way.
    "(.+) is empty": r"\1 est vide.",
}
