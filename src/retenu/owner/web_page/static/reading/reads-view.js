// What assistants have read, newest first.

import { ask, element, link } from "../common.js";
import { quiet } from "./parts.js";
import { say } from "./words.js";
import { language } from "../words.js";

export async function showReads(view, address) {
  const { total, older, reads } = await ask(`reads?${new URLSearchParams({ before: address.get("reads") })}`);
  view.replaceChildren(element("div", { className: "note" },
    element("h1", { tabIndex: -1 }, say.reads),
    quiet(total ? `${say.calls} ${total.toLocaleString(language)}` : say.noReads),
    element("ul", { className: "reads" }, ...reads.map(row)),
    older ? link({ reads: older }, say.olderReads) : ""));
}

function row({ at, client, sealed, tool, query, notes, error }) {
  const when = new Date(at).toLocaleString(language, { dateStyle: "medium", timeStyle: "short" });
  const found = notes.map(({ id, title }) => element("li", {}, link({ note: id }, title || id)));
  return element("li", {},
    quiet([when, client, sealed && say.sealed].filter(Boolean).join(" · ")),
    element("p", {}, element("code", {}, tool), " ", query),
    found.length ? element("ul", {}, ...found) : quiet(error ?? say.nothingReturned));
}
