// The labels and messages of the list of notes, its filters and its search.

import { language } from "../words.js";

const english = {
  search: "Search",
  searching: "Searching…",
  notes: { one: "# note", other: "# notes" },
  results: { one: "# result", other: "# results" },
  firstResults: { other: "The first # results" },
  nothingYet: "Nothing yet. What you deposit will appear here.",
  nothingFound: "Nothing found.",
  loadMore: "Load more",
  today: "Today",
  yesterday: "Yesterday",
  revised: "revision",
  close: "close match",
  closeHint: "It does not have all your words as you typed them",
  filters: "Filters",
  skipFilters: "Skip the filters",
  removeFilter: "Remove the filter",
  clearFilters: "Clear all",
  groups: { kind: "Kinds", tag: "Tags", site: "Sites" },
  otherFilters: "Others",
  others: { one: "# other", other: "# others" },
  kinds: {
    page: "Web page", pdf: "PDF", document: "Document", book: "E-book",
    mail: "E-mail", picture: "Picture", recording: "Video or audio", text: "Text",
  },
};

const french = {
  search: "Rechercher",
  searching: "Recherche…",
  notes: { one: "# note", other: "# notes" },
  results: { one: "# résultat", other: "# résultats" },
  firstResults: { other: "Les # premiers résultats" },
  nothingYet: "Rien pour l’instant. Vos dépôts apparaîtront ici.",
  nothingFound: "Aucun résultat.",
  loadMore: "Afficher la suite",
  today: "Aujourd’hui",
  yesterday: "Hier",
  revised: "révision",
  close: "résultat approché",
  closeHint: "Tous vos mots n’y figurent pas tels quels",
  filters: "Filtres",
  skipFilters: "Passer les filtres",
  removeFilter: "Retirer le filtre",
  clearFilters: "Tout effacer",
  groups: { kind: "Types", tag: "Tags", site: "Sites" },
  otherFilters: "Autres",
  others: { one: "# autre", other: "# autres" },
  kinds: {
    page: "Page web", pdf: "PDF", document: "Document", book: "Livre",
    mail: "Courriel", picture: "Image", recording: "Vidéo ou audio", text: "Texte",
  },
};

export const words = language.startsWith("fr") ? french : english;

export const counted = (forms, count) =>
  (forms[new Intl.PluralRules(language).select(count)] ?? forms.other).replace("#", count.toLocaleString(language));
