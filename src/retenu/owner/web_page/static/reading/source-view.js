// The kept source, to read and to highlight.

import { ask, element, link } from "../common.js";
import { Changes } from "./changes.js";
import { button, forgottenView, heading, notePath, originalButtons, quiet, redraw } from "./parts.js";
import { say } from "./words.js";
import { keepingSelection, selectedSpan, selectSentence } from "./source-selection.js";

export async function showSource(view, address) {
  const target = new URLSearchParams({ from: address.get("from") ?? "", to: address.get("to") ?? "" });
  const load = () => ask(notePath(address.get("source"), `/source?${target}`));
  let source = await load(), span = null;
  const content = element("div", { className: "note" });
  const text = element("div", { className: "source", tabIndex: 0, role: "region", ariaLabel: say.keptText });
  const changes = new Changes(source.id, async () => {
    const { checksum } = source;
    source = await load();
    // The next passage may have been selected while a highlight was pending.
    if (source.checksum === checksum) keepingSelection(text, draw);
    else draw();
    offerHighlight();
  });
  // Pressing the button must not clear the selection before the click.
  const offer = button(say.highlight, highlight, {
    className: "main", hidden: true, onpointerdown: event => event.preventDefault(),
  });

  function offerHighlight() {
    span = text.isConnected ? selectedSpan(text) : null;
    offer.hidden = !span;
  }

  async function highlight() {
    if (span && await changes.request("highlight", { ...span, checksum: source.checksum })) {
      getSelection().removeAllRanges();
    }
  }

  function draw() {
    if (source.forgotten) return redraw(content, forgottenView(source, changes));
    fill(text, source);
    const actions = element("div", { className: "actions" },
      link({ note: source.id }, say.toNote), ...originalButtons(source, changes));
    const hint = quiet(say.selectHint, element("span", { className: "keys" }, ` ${say.keysHint}`));
    redraw(content, [...heading(source), actions, hint, text]);
  }

  text.onkeydown = event => {
    if (!event.target.matches(".source, .target") || event.shiftKey || event.altKey || event.ctrlKey || event.metaKey) return;
    if (event.key === "Enter") {
      span = selectedSpan(text);
      highlight();
    } else if (event.key === "ArrowRight" || event.key === "ArrowLeft") {
      event.preventDefault();
      selectSentence(text, event.key === "ArrowRight", event.target === text ? null : event.target);
      text.focus({ preventScroll: true }); // unlike the mark, it outlives a redraw
    }
  };
  document.onselectionchange = offerHighlight;

  draw();
  view.replaceChildren(content, element("div", { className: "source-bar" }, offer, changes.element));
  // A picture that loaded later would push the passage out of sight.
  await Promise.allSettled([...text.querySelectorAll("img")].map(picture => picture.decode()));
  changes.follow();
  return text.querySelector(".target");
}

function fill(text, { html, lang }) {
  const fresh = element("div", { innerHTML: html }); // the server escaped every word
  for (const place of fresh.querySelectorAll(".place")) place.prepend(say.units[place.dataset.unit]);
  fresh.querySelector(".target")?.setAttribute("tabindex", "-1");
  // Pictures that are loaded already are kept, so that the text does not jump.
  for (const picture of fresh.querySelectorAll("img")) {
    const loaded = text.querySelector(`img[data-file="${picture.dataset.file}"]`);
    if (loaded) picture.replaceWith(loaded);
  }
  text.replaceChildren(...(html ? fresh.childNodes : [quiet(say.noText)]));
  if (lang) text.lang = lang;
}
