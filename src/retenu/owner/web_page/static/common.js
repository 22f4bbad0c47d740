// Calls to the server, and a builder of elements that never parses text as HTML.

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

// The token is not kept in a cookie, which would also be sent to this host's other ports.
export async function ask(path, options = {}, token = localStorage.getItem("token")) {
  const headers = { Authorization: `Bearer ${token}` };
  const answer = await fetch(`page/${path}`, { ...options, headers }).catch(() => null);
  if (answer?.status === 401) throw new Error(words.locked);
  const body = await answer?.json().catch(() => null);
  if (!answer?.ok || !body) throw new Error(body?.error?.message ?? words.offline);
  return body;
}

// Sends the form with its "why" and tags. Returns false on an error, and keeps what was typed.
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
