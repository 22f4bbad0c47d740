// Starts the page, and shows what the address's fragment asks for.

import { $, ask, element, trouble } from "./common.js";
import { bookmarklet, startClip } from "./deposit/clip.js";
import { startForm } from "./deposit/deposit.js";
import { refreshPending, startPending } from "./deposit/pending.js";
import { words as depositWords } from "./deposit/words.js";
import { refreshList, startList } from "./library/list.js";
import { words as libraryWords } from "./library/words.js";
import { showNote } from "./reading/note-view.js";
import { showReads } from "./reading/reads-view.js";
import { showSource } from "./reading/source-view.js";
import { language, words } from "./words.js";

// Each fills an element from the address, and may return the part to scroll to.
const VIEWS = { note: showNote, source: showSource, reads: showReads };

const fragment = () => new URLSearchParams(location.hash.slice(1));

async function route() {
  const hash = location.hash, address = fragment(), token = address.get("token");
  const name = Object.keys(VIEWS).find(key => address.has(key)), isNote = Boolean(name);
  const view = element("div");
  let target;
  trouble("");
  try {
    if (token) {
      history.replaceState(null, "", location.pathname);
      await ask("token", {}, token); // check it first, or any site could overwrite ours
      localStorage.setItem("token", token);
    }
    if (name) target = await VIEWS[name](view, address);
  } catch (error) {
    trouble(error.message);
  }
  if (!token && hash !== location.hash) return;
  $("view").replaceChildren(view);
  const isLocked = !localStorage.getItem("token");
  if (isLocked) trouble(words.locked);
  $("note").hidden = !isNote;
  $("deposit").hidden = $("lists").hidden = isNote || isLocked;
  if (isNote) {
    view.querySelector("h1")?.focus();
    if (target) target.scrollIntoView({ block: "center" });
    else scrollTo(0, 0);
  } else if (matchMedia("(hover: hover)").matches) $($("query").value ? "query" : "text").focus();
  refreshPending();
}

const labels = { ...words, ...depositWords, ...libraryWords };
document.documentElement.lang = language;
for (const each of document.querySelectorAll("[data-say]")) each.append(labels[each.dataset.say]);
for (const each of document.querySelectorAll("[data-hint]")) {
  each.placeholder = each.ariaLabel = labels[each.dataset.hint];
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
    refreshPending();
  });
  startList();
  startPending(refreshList);
  window.onhashchange = route;
  route();
}
