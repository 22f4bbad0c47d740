// Calls to the server, and a builder of elements that never parses text as HTML.

import { wording } from "./messages.js";
import { words } from "./words.js";

export const $ = id => document.getElementById(id);

export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export const link = (address, ...children) =>
  element("a", { href: `#${new URLSearchParams(address)}` }, ...children);

export function nameTab(name) {
  document.title = [name, "retenu"].filter(Boolean).join(" · ");
}

export function trouble(message) {
  if ($("trouble").textContent !== message) $("trouble").textContent = message;
  $("unlock").hidden = message !== words.locked || !$("clip").hidden;
}

// The token is not kept in a cookie, which would also be sent to this host's other ports.
export async function ask(path, options = {}, token = localStorage.getItem("token")) {
  const headers = { Authorization: `Bearer ${token}` };
  const answer = await fetch(`page/${path}`, { ...options, headers }).catch(() => null);
  if (answer?.status === 401) throw new Error(words.locked);
  const body = await answer?.json().catch(() => null);
  if (!answer?.ok || !body) throw new Error(body?.error ? wording(body.error) : words.offline);
  return body;
}

// Returns a function that fills `list` from pairs of a row's builder and its data.
// A row whose data has not changed stays in place, and so keeps the keyboard's focus.
export function rowsIn(list) {
  let shown = new Map();
  return entries => {
    const next = new Map(entries.map(([build, data]) => {
      const key = JSON.stringify(data);
      return [key, shown.get(key) ?? build(data)];
    }));
    for (const [key, old] of shown) if (!next.has(key)) old.remove();
    [...next.values()].forEach((made, place) => {
      const there = list.children[place] ?? null;
      if (there !== made) list.insertBefore(made, there);
    });
    shown = next;
  };
}
