// The browser's language, and the words that every view uses. Each folder has its own as well.

const english = {
  reads: "What assistants have read",
  back: "← Back",
  locked: "To use this page, open the link that “retenu up” prints: it holds your token.",
  offline: "retenu does not answer. Is “retenu up” running?",
  unlock: "Or paste that link here",
  retryOn: "It will be tried again on",
  retrySoon: "It is due to be tried again.",
};

const french = {
  reads: "Ce que les assistants ont lu",
  back: "← Retour",
  locked: "Pour utiliser cette page, ouvrez le lien qu’affiche « retenu up » : il contient votre jeton.",
  offline: "retenu ne répond pas. « retenu up » est-il lancé ?",
  unlock: "Ou collez ce lien ici",
  retryOn: "Nouvel essai le",
  retrySoon: "Un nouvel essai est prévu dès que possible.",
};

export const language = navigator.languages.find(tag => /^(en|fr)\b/.test(tag)) ?? "en";
export const words = language.startsWith("fr") ? french : english;
