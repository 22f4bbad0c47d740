// The form that changes a note's title, reasons and tags.

import { element } from "../common.js";
import { button } from "./parts.js";
import { say } from "./words.js";

const MAX_TITLE_LENGTH = 300; // what the server takes

const split = (text, separator) => text.split(separator).map(part => part.trim()).filter(Boolean);
const without = (list, others) => list.filter(each => !others.includes(each));

export function editForm(note, changes, close) {
  const oldReasons = note.reasons.map(reason => reason.replace(/\s+/g, " ").trim());
  const title = element("input", { name: "title", value: note.title, required: true, maxLength: MAX_TITLE_LENGTH });
  const reasons = element("textarea", { name: "reasons", value: oldReasons.join("\n"), rows: 3 });
  const tags = element("input", { name: "tags", value: note.tags.join(", "), autocapitalize: "none" });

  // Only what differs is sent, so that a change made elsewhere meanwhile is kept.
  async function onsubmit(event) {
    event.preventDefault();
    const newReasons = split(reasons.value, "\n"), newTags = split(tags.value, ",");
    const sameTag = tag => tag.replace(/^#/, "").toLowerCase();
    const amendment = {
      title: title.value === note.title ? "" : title.value,
      reasons: without(newReasons, oldReasons),
      dropped_reasons: without(oldReasons, newReasons),
      tags: without(newTags, note.tags),
      untags: note.tags.filter(tag => !newTags.map(sameTag).includes(sameTag(tag))),
    };
    const isChanged = Object.values(amendment).some(value => value.length);
    if (!isChanged || await changes.request("amend", amendment)) close();
  }

  function onkeydown(event) {
    if (event.key !== "Escape") return;
    event.stopPropagation();
    close();
  }

  return element("form", { className: "card note-edit", autocomplete: "off", onsubmit, onkeydown },
    element("label", {}, say.title, title),
    element("label", {}, say.reasons, reasons),
    element("label", {}, say.tags, tags),
    element("div", { className: "actions" },
      element("button", { className: "main" }, say.save), button(say.cancel, close)));
}
