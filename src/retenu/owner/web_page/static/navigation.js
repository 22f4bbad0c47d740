// Moves between addresses, and remembers the place that was left in each entry of the history.

import { $ } from "./common.js";

const places = new Map(JSON.parse(sessionStorage.getItem("places")));
const MAX_PLACES = 100;
let show, extent;
let shownKey; // the entry whose view is on the screen; none while a view loads
let depth = -1; // how many of this page's entries come before the present one
let turn = 0;

export const fragment = () => new URLSearchParams(location.hash.slice(1));

export function go(hash, { replace = false } = {}) {
  leave();
  if (replace) history.replaceState({ key: Math.random(), depth }, "", hash);
  else history.pushState(null, "", hash);
  arrive();
}

// A view that was opened by its address has nothing before it, so it goes to the list.
export const back = () => (depth > 0 ? history.back() : go("#"));

// `showView(place, isCurrent)` draws the address's view. `extentOfView()` says how much is loaded.
export function startNavigation(showView, extentOfView) {
  [show, extent] = [showView, extentOfView];
  history.scrollRestoration = "manual"; // the browser would scroll before the rows are there
  addEventListener("popstate", () => {
    leave();
    arrive();
  });
  addEventListener("pagehide", () => {
    remember();
    sessionStorage.setItem("places", JSON.stringify([...places].slice(-MAX_PLACES)));
  });
  // Left to the browser, a link to "#" would scroll to the top before the place is remembered.
  document.addEventListener("click", event => {
    const link = event.target.closest("a[href^='#']");
    if (!link || event.defaultPrevented || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    link.focus({ preventScroll: true }); // Safari does not focus a link that is clicked
    go(link.getAttribute("href"), { replace: link.hash === location.hash });
  });
  arrive();
}

function remember() {
  if (!shownKey) return;
  places.set(shownKey, { top: scrollY ? contentTop() : null, focus: focusedControl(), extent: extent() });
}

function leave() {
  remember();
  shownKey = null;
}

async function arrive() {
  if (!history.state) history.replaceState({ key: Math.random(), depth: depth + 1 }, "");
  depth = history.state.depth;
  const { key } = history.state, place = places.get(key), mine = ++turn;
  await show(place, () => mine === turn);
  if (mine !== turn) return;
  shownKey = key;
  if (!place) return;
  if (place.focus) document.querySelectorAll(place.focus.selector)[place.focus.index]?.focus({ preventScroll: true });
  scrollTo(0, place.top === null ? 0 : scrollY + contentTop() - place.top);
}

// A place is measured from the content, since notices and pending deposits come and go above it.
const contentTop = () => $($("lists").hidden ? "view" : "rows").getBoundingClientRect().top;

// A selector and a rank among its matches, since the element itself may have been drawn again.
function focusedControl() {
  const focused = document.activeElement, href = focused.getAttribute("href");
  if (!focused.id && !href) return null;
  const selector = focused.id ? `#${focused.id}` : `a[href="${CSS.escape(href)}"]`;
  return { selector, index: [...document.querySelectorAll(selector)].indexOf(focused) };
}
