// Speaking to the server, and building elements whose content is only ever text.

import { words } from "./words.js";

export const $ = id => document.getElementById(id);

export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export function trouble(message) {
  if ($("trouble").textContent !== message) $("trouble").textContent = message;
}

// Not a cookie: that would go to every other port of this host as well.
export async function ask(path, options = {}, token = localStorage.getItem("token")) {
  const headers = { Authorization: `Bearer ${token}` };
  const answer = await fetch(`page/${path}`, { ...options, headers }).catch(() => null);
  if (answer?.status === 401) throw new Error(words.locked);
  const body = await answer?.json().catch(() => null);
  if (!answer?.ok || !body) throw new Error(body?.error?.message ?? words.offline);
  return body;
}

// Sends the form with its "why" and tags. True if it was taken; if not, nothing typed is lost.
export async function send(path, body) {
  body.set("why", $("why").value);
  body.set("tags", $("tags").value);
  $("send").disabled = true;
  $("said").textContent = words.sending;
  try {
    await ask(path, { method: "POST", body });
    $("deposit").reset();
    $("said").className = "quiet";
    $("said").textContent = words.deposited;
    return true;
  } catch (error) {
    $("said").className = "reason";
    $("said").textContent = error.message;
    return false;
  } finally {
    $("send").disabled = false;
  }
}
