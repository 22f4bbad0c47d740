// What the note's view and the source's view share.

import { ask, element, link, nameTab } from "../common.js";
import { filterLabel } from "../library/filters.js";
import { language } from "../words.js";
import { say } from "./words.js";

export const notePath = (id, rest = "") => `note/${encodeURIComponent(id)}${rest}`;
export const button = (label, onclick, more = {}) =>
  element("button", { type: "button", onclick, ...more }, label);
export const quiet = (...children) => element("p", { className: "quiet" }, ...children);

export function heading(note) {
  const day = (date, zone) =>
    new Date(date).toLocaleDateString(language, { dateStyle: "medium", timeZone: zone });
  // A saved page has no site to filter by, but may say where it came from.
  const host = note.url && URL.canParse(note.url) && new URL(note.url).hostname.replace(/^www\./, "");
  const visit = host && element("a", { href: note.url, target: "_blank", rel: "noreferrer" },
    `${note.site ? say.visit : host}\u00a0↗`);
  const facts = [
    link({ kind: note.kind }, filterLabel("kind", note.kind)),
    note.site ? link({ site: note.site }, note.site) : !host && note.source,
    note.author,
    note.published && day(note.published, "UTC"), // a date with no time is the same everywhere
    `${say.kept} ${day(note.at)}`,
    visit,
  ].filter(Boolean);
  return [
    element("h1", { tabIndex: -1 }, note.title),
    quiet(...facts.flatMap((fact, index) => (index ? [" · ", fact] : [fact]))),
  ];
}

// The server signs an address for the file. A blob would have the page's origin, and so its token.
export function originalButtons(note, changes) {
  const go = query => async () => {
    try {
      const { address } = await ask(notePath(note.id, "/original"));
      location.assign(address + query);
    } catch (error) {
      changes.refuse(error);
    }
  };
  return [
    note.canOpenOriginal && button(say.openOriginal, go("")),
    note.hasOriginal && button(say.downloadOriginal, go("?download")),
  ].filter(Boolean);
}

export function forgottenView(note, changes) {
  const title = element("h1", { tabIndex: -1 }, say.isForgotten);
  if (!note.folder) return [title, element("p", {}, say.folderDeleted)];
  return [
    title,
    element("p", {}, say.keptIn, " ", element("code", {}, note.folder)),
    ...note.left.map(sentence => quiet(`${say.notRemoved} ${sentence}`)),
    button(say.restore, () => changes.request("restore"), { className: "main" }),
  ];
}

// Replaces a view's content. The focus stays on the same control, or else goes to the heading.
export function redraw(container, children) {
  const focused = container.contains(document.activeElement) && document.activeElement;
  container.replaceChildren(...children);
  if (container.isConnected) nameTab(container.querySelector("h1").textContent);
  if (!focused || focused.isConnected) return focused && focused.focus({ preventScroll: true });
  const same = focused.id && document.getElementById(focused.id);
  (same || container.querySelector("h1")).focus({ preventScroll: true });
}
