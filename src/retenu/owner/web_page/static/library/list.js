// The list of notes, or of search results, that the address asks for.

import { $, ask, rowsIn, trouble } from "../common.js";
import { wording } from "../messages.js";
import { fragment, go } from "../navigation.js";
import { criteria, drawChosen, drawOffered } from "./filters.js";
import { remarkRows, resultRows, rowsByDay } from "./rows.js";
import { counted, words } from "./words.js";

const TYPING_MILLISECONDS = 200;
const SLOW_MILLISECONDS = 500;
const NOTES_AT_A_TIME = 30;
const RESULTS_AT_A_TIME = 20;
const MORE_FILTERS = 40;
const isWide = matchMedia("(min-width: 64rem)"); // as in library.css

const showRows = rowsIn($("rows"));
let shown; // the server's reply, with all the notes that were loaded
let extent = {}; // how many notes and filters to ask for, once it is more than at first
let typingTimer, turn = 0, loading = 0;

const query = () => fragment().get("q")?.trim() ?? "";
const titles = () => $("rows").querySelectorAll(".title");

export const listExtent = () => extent;

// `loaded` is an earlier `listExtent()`, to come back to the same rows.
export async function showList(loaded = {}) {
  extent = loaded;
  shown = null;
  if ($("query").value.trim() !== query()) $("query").value = query();
  if (!isWide.matches) $("filters").open = false;
  await load();
}

export function leaveList() {
  clearTimeout(typingTimer);
  turn++;
}

// Loads the list again if a note was filed, changed or forgotten, or if the last load failed.
export async function refreshList() {
  if (loading) return;
  const mine = turn, { version } = await ask("version").catch(() => ({})); // the poll reports errors
  if (mine === turn && version && version !== shown?.version) await load();
}

// With `after`, the notes are added to those that are shown. Returns whether it drew them.
async function load(after) {
  const mine = ++turn;
  const wanted = after ? { ...extent, count: NOTES_AT_A_TIME, after } : extent;
  const slowTimer = setTimeout(() => {
    if (mine === turn && query()) $("heading").textContent = words.searching;
  }, SLOW_MILLISECONDS);
  loading++;
  try {
    const parameters = new URLSearchParams([...criteria(), ...Object.entries(wanted)]);
    const reply = await ask(`${query() ? "search" : "notes"}?${parameters}`);
    if (mine !== turn) return false;
    // The earlier rows are as old as their version, so that one is kept.
    shown = after ? { ...reply, notes: [...shown.notes, ...reply.notes], version: shown.version } : reply;
    draw();
    return true;
  } catch (error) {
    if (mine !== turn) return false;
    trouble(error.message);
    if (!shown) drawNothing();
    return false;
  } finally {
    loading--;
    clearTimeout(slowTimer);
  }
}

function draw() {
  const { notes, total, hasMore, filters, notices = [] } = shown;
  const nothing = notes.length ? [] : [criteria().length ? words.nothingFound : words.nothingYet];
  document.body.classList.toggle("narrowed", criteria().length > 0);
  $("heading").textContent = total === null
    ? counted(words.firstResults, notes.length)
    : counted(query() ? words.results : words.notes, total);
  drawChosen();
  drawOffered(filters, total !== null, offerMore);
  showRows([...(query() ? resultRows : rowsByDay)(notes), ...remarkRows([...nothing, ...notices.map(wording)])]);
  $("load-more").hidden = !hasMore;
}

// The rows of another address must not pass for those of this one.
function drawNothing() {
  showRows([]);
  drawChosen();
  $("heading").textContent = words.nothingFound;
  $("filters").hidden = $("load-more").hidden = true;
}

// A longer search may rank its close matches differently, so it is asked for whole.
async function loadMore() {
  if (!shown) return;
  const count = shown.notes.length;
  extent = { ...extent, count: count + (query() ? RESULTS_AT_A_TIME : NOTES_AT_A_TIME) };
  if (await load(query() ? null : shown.notes.at(-1).id)) titles()[count]?.focus({ preventScroll: true });
}

async function offerMore(group) {
  if (!shown) return;
  const count = shown.filters[group].values.length;
  extent = { ...extent, [`${group}s`]: count + MORE_FILTERS };
  if (await load()) $(`offered-${group}`)?.querySelectorAll("a")[count]?.focus();
}

// One search makes one entry in the history, however many letters are typed.
function search() {
  clearTimeout(typingTimer);
  const typed = $("query").value.trim(), filters = criteria().filter(([name]) => name !== "q");
  if (typed === query()) return;
  go(`#${new URLSearchParams([...(typed ? [["q", typed]] : []), ...filters])}`, { replace: Boolean(query()) });
}

export function startList() {
  $("query").oninput = () => {
    clearTimeout(typingTimer);
    typingTimer = setTimeout(search, TYPING_MILLISECONDS);
  };
  $("query").onkeydown = event => {
    if (event.key === "Enter") search();
    if (event.key !== "ArrowDown") return;
    event.preventDefault();
    titles()[0]?.focus();
  };
  $("load-more").onclick = loadMore;
  $("skip-filters").onclick = () => titles()[0]?.focus();
  isWide.onchange = () => { $("filters").open = isWide.matches; };
  isWide.onchange();
}
