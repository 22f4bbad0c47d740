// The deposits that have no note of their own: waiting, held, repeated or dismissed.

import { $, ask, element, rowsIn, trouble } from "../common.js";
import { language } from "../words.js";
import { words } from "./words.js";

const show = rowsIn($("pending"));
let timer, afterPoll, turn = 0;

function about({ at, site, tags }) {
  const when = new Date(at).toLocaleString(language, { dateStyle: "medium", timeStyle: "short" });
  return [when, site, tags.slice(0, 4).map(tag => `#${tag}`).join(" ")].filter(Boolean).join(" · ");
}

function row(title, state, ...rest) {
  const label = element("span", { className: `state ${state}` }, words[state]);
  return element("li", {}, title, label, ...rest);
}

function endedRow(each) {
  const title = element("a", { className: "title" }, each.title);
  if (each.note) title.href = `#note=${each.note}`;
  return row(title, each.amended ? "amended" : each.outcome,
    element("p", { className: "summary" }, each.outcome === "duplicate" ? "" : each.summary),
    element("p", { className: "quiet" }, about(each)));
}

function openRow(item) {
  const title = element("span", { className: "title" }, item.name);
  if (item.code === "queued") return row(title, "waiting");
  const button = kind => element("button", {
    onclick: () => ask(`${kind}/${item.id}`, { method: "POST" })
      .then(refreshPending, error => trouble(error.message)),
  }, words[kind]);
  return row(title, item.held ? "held" : "waiting",
    element("p", { className: "reason" }, `${item.code}: ${item.message}`),
    element("p", { className: "quiet" }, item.advice),
    element("div", { className: "actions" }, button("retry"), button("dismiss")));
}

const remarkRow = text => element("li", { className: "quiet" }, text);

// Polls while the list is visible, and more often while a deposit is queued.
export async function refreshPending() {
  clearTimeout(timer);
  if (document.hidden || $("lists").hidden) return;
  const mine = ++turn;
  let pause = 5000;
  try {
    const { open, more, ended, served } = await ask("recent");
    if (mine !== turn) return;
    const entries = open.map(item => [openRow, item]);
    if (more) entries.push([remarkRow, `${more} ${words.more}`]);
    show([...entries, ...ended.filter(each => each.note !== each.id).map(each => [endedRow, each])]);
    trouble(served ? "" : words.unserved);
    if (open.some(item => item.code === "queued")) pause = 700;
    afterPoll();
  } catch (error) {
    if (mine !== turn) return;
    trouble(error.message);
  }
  timer = setTimeout(refreshPending, pause);
}

// `callback` runs after each poll, so that a deposit's note appears as its row leaves.
export function startPending(callback) {
  afterPoll = callback;
  document.onvisibilitychange = refreshPending;
}
