// The labels and messages of the form, the bookmarklet and the pending deposits.

import { language } from "../words.js";

const english = {
  paste: "Paste a link or some text, or drop files",
  why: "Why you keep it (optional)",
  tags: "Tags, with commas",
  deposit: "Deposit",
  choose: "Choose files",
  remove: "Remove",
  sending: "Sending…",
  deposited: "Deposited.",
  more: "more waiting",
  waiting: "waiting",
  held: "held",
  filed: "filed",
  revision: "revision",
  duplicate: "already filed",
  amended: "already filed, and amended",
  dismissed: "dismissed",
  retry: "Retry",
  dismiss: "Dismiss",
  bookmarklet: "Keep in retenu",
  drag: "Drag this to your bookmarks; click it on a page to keep.",
  unserved: "The service is not running: deposits wait until it is.",
  clipPage: "The page will be kept as your browser shows it.",
  clipHighlight: "Keep the selection as a highlight",
  clipTooLong: "The selection is too long for a highlight, so it will not be marked.",
  clipPasted: "What you pasted will be kept, with this address.",
  clipLink: "This site did not hand over the page, so only its link will be deposited. " +
    "If it needs a login, select and copy its text, then paste here.",
};

const french = {
  paste: "Collez un lien ou du texte, ou glissez des fichiers",
  why: "Pourquoi le garder (facultatif)",
  tags: "Tags, avec virgules",
  deposit: "Déposer",
  choose: "Choisir des fichiers",
  remove: "Retirer",
  sending: "Envoi…",
  deposited: "Déposé.",
  more: "de plus en attente",
  waiting: "en attente",
  held: "bloqué",
  filed: "classé",
  revision: "révision",
  duplicate: "déjà classé",
  amended: "déjà classé, et complété",
  dismissed: "écarté",
  retry: "Réessayer",
  dismiss: "Écarter",
  bookmarklet: "Garder dans retenu",
  drag: "Glissez ceci dans votre barre de favoris, puis cliquez dessus depuis une page à garder.",
  unserved: "Le service est arrêté : les dépôts attendent son retour.",
  clipPage: "La page sera gardée telle que votre navigateur l’affiche.",
  clipHighlight: "Garder la sélection comme passage surligné",
  clipTooLong: "La sélection est trop longue pour être surlignée.",
  clipPasted: "Ce que vous avez collé sera gardé, avec cette adresse.",
  clipLink: "Ce site n’a pas transmis la page : seul son lien sera déposé. " +
    "S’il demande une connexion, sélectionnez et copiez son texte, puis collez-le ici.",
};

export const words = language.startsWith("fr") ? french : english;
