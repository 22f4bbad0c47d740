// Starts the page, and shows what the address's fragment asks for.

import { $, ask, element, nameTab, trouble } from "./common.js";
import { bookmarklet, startClip } from "./deposit/clip.js";
import { startForm } from "./deposit/deposit.js";
import { refreshPending, startPending } from "./deposit/pending.js";
import { words as depositWords } from "./deposit/words.js";
import { leaveList, listExtent, refreshList, showList, startList } from "./library/list.js";
import { words as libraryWords } from "./library/words.js";
import { back, fragment, startNavigation } from "./navigation.js";
import { showNote } from "./reading/note-view.js";
import { showReads } from "./reading/reads-view.js";
import { showSource } from "./reading/source-view.js";
import { language, words } from "./words.js";

// Each fills an element from the address, and may return the part to scroll to and focus.
const VIEWS = { note: showNote, source: showSource, reads: showReads };

// `place` is where this entry of the history was left, if it was shown before.
async function route(place, isCurrent) {
  const address = fragment(), token = address.get("token");
  const name = Object.keys(VIEWS).find(key => address.has(key));
  const view = element("div");
  let target;
  if (name || $("lists").hidden) trouble(""); // in the list, the next poll clears it
  leaveList();
  try {
    if (token) await keepToken(token);
    if (name) target = await VIEWS[name](view, address);
  } catch (error) {
    trouble(error.message);
  }
  const isLocked = !localStorage.getItem("token"), isList = !name && !isLocked;
  if (isList && isCurrent()) await showList(place?.extent);
  if (!isCurrent()) return;
  if (isLocked) trouble(words.locked);
  if (name) $("query").value = "";
  $("view").replaceChildren(view);
  $("note").hidden = !name;
  $("query").hidden = isLocked;
  $("deposit").hidden = $("lists").hidden = !isList;
  const heading = view.querySelector("h1");
  nameTab(heading?.textContent ?? address.get("q"));
  if (isList) focusList();
  else (target ?? heading)?.focus({ preventScroll: true, focusVisible: false });
  if (target) target.scrollIntoView({ block: "center" });
  else scrollTo(0, 0);
  refreshPending();
}

async function keepToken(token) {
  history.replaceState(history.state, "", location.pathname);
  await ask("token", {}, token); // check it first, or any site could overwrite ours
  localStorage.setItem("token", token);
}

// On a touch screen, focusing the form would bring up the keyboard.
function focusList() {
  if (document.activeElement.matches("#query, #deposit *")) return;
  const isForDepositing = $("text").checkVisibility() && matchMedia("(hover: hover)").matches;
  $(isForDepositing ? "text" : "heading").focus({ preventScroll: true });
}

function onKey(event) {
  if (event.target.matches("input, textarea") || event.ctrlKey || event.metaKey) return;
  if (event.key === "Escape" && !$("note").hidden) back();
  if (event.key === "/") {
    event.preventDefault();
    $("query").select();
    $("query").focus();
  }
}

// The second click would repeat the action, or land on whatever has come under the pointer.
function ignoreSecondClick(event) {
  if (event.detail < 2 || !event.target.closest("a, button")) return;
  event.preventDefault();
  event.stopPropagation();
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
  $("back").onclick = event => {
    event.preventDefault();
    back();
  };
  // An installed page has no address bar, and may not share the browser's storage.
  $("unlock").onchange = () => {
    location.hash = `token=${$("unlock").value.trim().split("token=").at(-1)}`;
    $("unlock").value = "";
  };
  document.onkeydown = onKey;
  document.addEventListener("click", ignoreSecondClick, { capture: true });
  startForm(refreshPending);
  startList();
  startPending(refreshList);
  startNavigation(route, listExtent);
}
