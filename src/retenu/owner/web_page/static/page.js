// Starts the page, and shows what the address's fragment asks for.

import { bookmarklet, startClip } from "./clip.js";
import { $, ask, trouble } from "./common.js";
import { startForm } from "./deposit.js";
import { refresh, showNote, startLists } from "./lists.js";
import { language, words } from "./words.js";

const fragment = () => new URLSearchParams(location.hash.slice(1));

async function route() {
  const token = fragment().get("token"), id = fragment().get("note");
  let isNote = false;
  try {
    if (token) {
      history.replaceState(null, "", location.pathname);
      await ask("token", {}, token); // check it first, or any site could overwrite ours
      localStorage.setItem("token", token);
    }
    if (id) await showNote(id);
    isNote = Boolean(id);
  } catch (error) {
    trouble(error.message);
  }
  const isLocked = !localStorage.getItem("token");
  if (isLocked) trouble(words.locked);
  $("note").hidden = !isNote;
  $("deposit").hidden = $("lists").hidden = isNote || isLocked;
  if (isNote) $("note-title").focus();
  else if (matchMedia("(hover: hover)").matches) $($("query").value ? "query" : "text").focus();
  refresh();
}

document.documentElement.lang = language;
for (const each of document.querySelectorAll("[data-say]")) each.append(words[each.dataset.say]);
for (const each of document.querySelectorAll("[data-hint]")) {
  each.placeholder = each.ariaLabel = words[each.dataset.hint];
}

if (fragment().has("clip")) {
  $("name").removeAttribute("href");
  ask("token").catch(error => trouble(error.message));
  startClip(...["clip", "title", "selection"].map(name => fragment().get(name) ?? ""));
} else {
  $("bookmarklet").href = bookmarklet();
  $("bookmarklet").onclick = event => event.preventDefault();
  document.onkeydown = event => {
    if (event.key === "Escape" && !$("note").hidden) location.hash = "";
  };
  startForm(() => {
    $("query").value = "";
    refresh();
  });
  startLists();
  window.onhashchange = route;
  route();
}
