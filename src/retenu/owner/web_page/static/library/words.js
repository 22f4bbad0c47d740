// The labels and messages of the list of notes, its filters and its search.

import { language } from "../words.js";

const english = {
  recent: "Recent",
  found: "Found",
  search: "Search",
  nothingYet: "Nothing yet. What you deposit will appear here.",
  nothingFound: "Nothing found.",
};

const french = {
  recent: "Récents",
  found: "Résultats",
  search: "Rechercher",
  nothingYet: "Rien pour l’instant. Vos dépôts apparaîtront ici.",
  nothingFound: "Aucun résultat.",
};

export const words = language.startsWith("fr") ? french : english;
