// Recent deposits and search results.

import { $, ask, element, trouble } from "./common.js";
import { language, words } from "./words.js";

let timer, turn = 0;
let shown = new Map();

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
      .then(refresh, error => trouble(error.message)),
  }, words[kind]);
  return row(title, item.held ? "held" : "waiting",
    element("p", { className: "reason" }, `${item.code}: ${item.message}`),
    element("p", { className: "quiet" }, item.advice),
    element("div", { className: "actions" }, button("retry"), button("dismiss")));
}

const remarkRow = text => element("li", { className: "quiet" }, text);

// A row that has not changed stays in place, and so keeps the keyboard's focus.
function show(entries) {
  const next = new Map(entries.map(([build, data]) => {
    const key = JSON.stringify(data);
    return [key, shown.get(key) ?? build(data)];
  }));
  for (const [key, old] of shown) if (!next.has(key)) old.remove();
  [...next.values()].forEach((made, place) => {
    const there = $("rows").children[place] ?? null;
    if (there !== made) $("rows").insertBefore(made, there);
  });
  shown = next;
}

// Polls while the list is visible, and more often while a deposit is queued.
export async function refresh() {
  clearTimeout(timer);
  if (document.hidden || $("lists").hidden) return;
  const mine = ++turn, query = $("query").value.trim();
  let pause = 5000;
  try {
    const got = await ask(query ? `search?${new URLSearchParams({ q: query })}` : "recent");
    if (mine !== turn) return;
    const { open = [], more = 0, ended, served = true, notices = [] } = got;
    const entries = open.map(item => [openRow, item]);
    if (more) entries.push([remarkRow, `${more} ${words.more}`]);
    entries.push(...ended.map(each => [endedRow, each]));
    if (!entries.length) entries.push([remarkRow, query ? words.nothingFound : words.nothingYet]);
    show([...entries, ...notices.map(notice => [remarkRow, notice])]);
    $("heading").textContent = query ? words.found : words.recent;
    trouble(served ? "" : words.unserved);
    if (query) return;
    if (open.some(item => item.code === "queued")) pause = 700;
  } catch (error) {
    if (mine !== turn) return;
    trouble(error.message);
  }
  timer = setTimeout(refresh, pause);
}

export function startLists() {
  document.onvisibilitychange = refresh;
  $("query").oninput = () => {
    clearTimeout(timer);
    timer = setTimeout(refresh, 200);
  };
}
