// A note: the owner's words, its summary and key points, and what can be done to it.

import { ask, element, link } from "../common.js";
import { Changes } from "./changes.js";
import { editForm } from "./edit.js";
import { button, forgottenView, heading, notePath, originalButtons, quiet, redraw } from "./parts.js";
import { say } from "./words.js";

export async function showNote(view, address) {
  let note = await ask(notePath(address.get("note")));
  const content = element("div", { className: "note" });
  const editor = element("div"); // it outlives a redraw, so that nothing typed is lost
  const changes = new Changes(note.id, async () => {
    note = await ask(notePath(note.id));
    draw();
  });

  function edit() {
    const close = () => {
      editor.replaceChildren();
      content.querySelector("#note-edit")?.focus();
    };
    if (!editor.firstChild) editor.append(editForm(note, changes, close));
    editor.querySelector("input").focus();
  }

  function draw() {
    redraw(content, note.forgotten ? forgottenView(note, changes) : [
      ...heading(note), tagList(note), ...actions(note, changes, edit), editor, ...body(note),
    ]);
  }

  draw();
  view.replaceChildren(content, changes.element);
  changes.follow();
}

function tagList({ tags, keywords }) {
  const item = className => tag => element("li", { className }, link({ tag }, `#${tag}`));
  return element("ul", { className: "note-tags", ariaLabel: say.tagList },
    ...tags.map(item("")), ...keywords.map(item("keyword")));
}

function actions(note, changes, edit) {
  const isPrivate = note.privateTags.length > 0;
  const privacy = isPrivate ? { untags: note.privateTags } : { tags: ["private"] };
  const redo = () => changes.request("redo");
  const read = Object.assign(link({ source: note.id }, say.readSource), { className: "read" });
  return [
    element("div", { className: "actions" }, read, ...originalButtons(note, changes)),
    element("div", { className: "actions minor" },
      button(say.edit, edit, { id: "note-edit" }),
      button(isPrivate ? say.unmarkPrivate : say.markPrivate, () => changes.request("amend", privacy),
        { id: "note-private", title: say.privateHint }),
      button(say.redo, redo, { id: "note-redo", title: say.redoHint }),
      button(say.forget, () => changes.request("forget"), { id: "note-forget" })),
    ...(isPrivate ? [quiet(say.isPrivate)] : []),
    ...(note.isMissing ? [element("p", { className: "notice" }, say.missing, " ", button(say.bringBack, redo))] : []),
  ];
}

function body(note) {
  const list = (items, tag = "ul") => items.length ? [element(tag, {}, ...items)] : [];
  const section = (title, children) => children.length ? [element("h2", {}, title), ...children] : [];
  const passages = items => items.map(item => passage(note, item));
  const notes = others => list(others.map(other => element("li", {}, link({ note: other.id }, other.title))));
  const change = ([before, after]) =>
    element("li", {}, element("del", {}, before), before && after ? " → " : "", element("ins", {}, after));
  return [
    ...section(say.why, note.reasons.map(reason => element("p", {}, reason))),
    ...section(say.highlights, list(note.highlights.map(item => passage(note, item, "mark")))),
    ...section(say.whatChanged, list(note.changes.map(change))),
    ...section(say.summary, note.summary ? [element("p", { className: "note-summary" }, note.summary)] : []),
    ...caveats(note).map(caveat => quiet(caveat)),
    ...note.parts.flatMap(({ kind, items }) =>
      section(say.parts[kind], list(passages(items), kind === "steps" ? "ol" : "ul"))),
    ...section(say.points, list(passages(note.points))),
    ...section(say.unread, list(note.unread.map(line => element("li", {}, line)))),
    ...section(say.earlier, notes(note.earlier ? [note.earlier] : [])),
    ...section(say.related, notes(note.related)),
    element("p", { className: "quiet note-place" }, note.place),
  ];
}

function caveats({ model, awaitsModel, modelError }) {
  return [
    model ? `${say.writtenBy} ${model}.` : say.excerpts,
    awaitsModel && say.awaitsModel,
    modelError && `${say.modelFailed} ${modelError}`,
  ].filter(Boolean);
}

// The whole passage is a link to its place in the source.
function passage(note, { text, quote, label, from, to, locator, isDoubtful }, tag = "span") {
  const words = [label ? element("strong", {}, `${label}: `) : "", element(tag, {}, text), " ",
    element("span", { className: "locator" }, locator ?? say.notInText)];
  return element("li", { className: "passage" },
    ...(locator ? [link({ source: note.id, from, to }, ...words)] : words),
    quote ? element("blockquote", {}, quote) : "",
    isDoubtful ? quiet(say.doubtful) : "");
}
