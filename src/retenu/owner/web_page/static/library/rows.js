// The rows of the list: a day, a note, or a note that was found.

import { element, link } from "../common.js";
import { language } from "../words.js";
import { filterLink } from "./filters.js";
import { words } from "./words.js";

const MAX_TAGS = 4; // the note's view has them all
const DAY = new Intl.DateTimeFormat(language, { dateStyle: "full" });
const SHORT_DAY = new Intl.DateTimeFormat(language, { dateStyle: "medium" });
const TIME = new Intl.DateTimeFormat(language, { timeStyle: "short" });

// Each returns pairs of a builder and its data, for `rowsIn`. A row's links depend on the address.
export const resultRows = notes => notes.map(note => [noteRow, { ...note, address: location.hash }]);

export function rowsByDay(notes) {
  const today = new Date(), yesterday = new Date();
  yesterday.setDate(today.getDate() - 1);
  const names = { [DAY.format(today)]: words.today, [DAY.format(yesterday)]: words.yesterday };
  return [...Map.groupBy(notes, note => DAY.format(new Date(note.at)))]
    .flatMap(([day, ofDay]) => [[dayRow, names[day] ?? day], ...resultRows(ofDay)]);
}

export const remarkRows = texts => texts.map(text => [remarkRow, text]);

const remarkRow = text => element("li", { className: "quiet" }, text);
const dayRow = day => element("li", { className: "day" }, element("h2", {}, day));
const marked = runs => runs.map((run, index) => (index % 2 ? element("mark", {}, run) : run));

function noteRow(note) {
  const { id, match } = note;
  const title = Object.assign(link({ note: id }, ...marked(match?.title ?? [note.title])), { className: "title" });
  return element("li", {}, title,
    match ? passage(id, match) : element("p", { className: "summary" }, note.summary),
    note.why && element("p", { className: "why" }, note.why),
    facts(note));
}

function passage(id, { text, place }) {
  if (!place) return element("p", { className: "excerpt" }, ...marked(text));
  const locator = element("span", { className: "locator" }, place.locator);
  return element("p", { className: "excerpt passage" },
    link({ source: id, from: place.from, to: place.to }, ...marked(text), " ", locator));
}

// These links are left out of the Tab order, which would be long. The note's view repeats them.
function facts({ at, kind, site, tags, isRevision, match }) {
  const filter = (group, value) => Object.assign(filterLink(group, value), { tabIndex: -1 });
  return element("p", { className: "facts quiet" },
    match?.isClose ? element("span", { className: "close", title: words.closeHint }, words.close) : "",
    element("time", { dateTime: at }, (match ? SHORT_DAY : TIME).format(new Date(at))),
    site && filter("site", site),
    site && kind === "page" ? "" : filter("kind", kind),
    isRevision ? element("span", {}, words.revised) : "",
    ...tags.slice(0, MAX_TAGS).map(tag => filter("tag", tag)));
}
