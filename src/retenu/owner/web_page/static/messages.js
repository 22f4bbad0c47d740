// Words the server's messages. In French, the original comes beneath, to search for or report.

import { language, words } from "./words.js";

const isFrench = language.startsWith("fr");

export const wording = ({ message, french }) => (isFrench && french ? `${french}\n${message}` : message);

export const dateAndTime = at => new Date(at).toLocaleString(language, { dateStyle: "medium", timeStyle: "short" });

// Why a deposit or a change failed, and what happens next, as the properties of paragraphs.
export function failureLines({ code, message, french, advice, retryAt }) {
  const original = `${code}: ${message}`;
  const next = [retryAt === null ? "" : nextAttempt(retryAt * 1000), isFrench ? advice.french : advice.english];
  return [
    { className: "reason", textContent: isFrench ? french : original },
    { className: "quiet", textContent: next.join(" ").trim() },
    { className: "quiet original", lang: "en", textContent: isFrench ? original : "" },
  ].filter(line => line.textContent);
}

const nextAttempt = at => (at <= Date.now() ? words.retrySoon : `${words.retryOn} ${dateAndTime(at)}.`);
