// The deposits that have no note of their own: waiting, held, repeated or dismissed.

import { $, ask, element, rowsIn, trouble } from "../common.js";
import { dateAndTime, failureLines } from "../messages.js";
import { words } from "./words.js";

const DOUBLE_CLICK_MILLISECONDS = 500;
const FOLDED_ROWS = 3;

const show = rowsIn($("pending"));
let timer, afterPoll, turn = 0, isActing = false, isUnfolded = false;

// The list stands still for a moment, so that a double click cannot land on another button.
async function act(event, action, id) {
  if (isActing) return;
  isActing = true;
  const row = event.target.closest("li");
  for (const each of row.querySelectorAll("button")) each.ariaDisabled = "true";
  row.querySelector("[role=alert]")?.remove();
  await Promise.all([
    ask(`${action}/${id}`, { method: "POST" })
      .catch(error => row.append(element("p", { className: "reason", role: "alert" }, error.message))),
    new Promise(resolve => setTimeout(resolve, DOUBLE_CLICK_MILLISECONDS)),
  ]);
  for (const each of row.querySelectorAll("button")) each.ariaDisabled = null;
  isActing = false;
  refreshPending();
}

// `actions` are pairs of a label and a route.
function row(id, title, state, actions, ...details) {
  const buttons = actions.map(([label, action]) => element("button", { onclick: event => act(event, action, id) }, label));
  return element("li", { id: `pending-${id}`, tabIndex: -1 },
    title,
    element("div", { className: "actions" }, element("span", { className: `state ${state}` }, words[state]), ...buttons),
    ...details);
}

function endedRow({ id, note, title, outcome, amended, at }) {
  const link = element("a", { className: "title" }, title);
  if (note) link.href = `#note=${note}`;
  const label = outcome === "dismissed" ? words.undo : words.fileAnyway;
  return row(id, link, amended ? "amended" : outcome, [[label, "again"]],
    element("p", { className: "quiet" }, dateAndTime(at)));
}

function openRow(item) {
  const { id, name, note, url, code, isDeposit } = item;
  const link = element("a", { className: "title" }, note ? `${words.changeTo} ${name}` : name);
  if (note) link.href = `#note=${note}`;
  else if (url) Object.assign(link, { href: url, target: "_blank", rel: "noreferrer" });
  const dismiss = [words.dismiss, "dismiss"];
  if (code === "queued" && item.dismissed) return row(id, link, "dismissed", isDeposit ? [[words.undo, "undo"]] : []);
  if (code === "queued") return row(id, link, "waiting", isDeposit ? [dismiss] : []);
  return row(id, link, item.held ? "held" : "waiting", [[words.retry, "retry"], dismiss],
    ...failureLines(item).map(line => element("p", line)),
    ...(code === "blocked" && url ? [element("p", { className: "quiet" }, words.useBookmarklet)] : []));
}

const remarkRow = text => element("li", { className: "quiet" }, text);

const unfoldRow = text => element("li", {}, element("button", {
  onclick: () => {
    isUnfolded = true;
    refreshPending();
  },
}, text));

function draw({ open, more, ended }) {
  const entries = open.map(item => [openRow, item]);
  if (more) entries.push([remarkRow, `${more} ${words.more}`]);
  const shown = isUnfolded ? ended : ended.slice(0, FOLDED_ROWS);
  entries.push(...shown.map(each => [endedRow, each]));
  if (shown.length < ended.length) entries.push([unfoldRow, `${words.showAll} (${ended.length})`]);

  // If the focused row is redrawn or leaves, the focus goes to what takes its place.
  const rows = $("pending").children, focused = document.activeElement.closest("#pending li");
  const place = [...rows].indexOf(focused);
  show(entries);
  if (focused && !focused.isConnected) ($(focused.id) ?? rows[Math.min(place, rows.length - 1)])?.focus({ preventScroll: true });
}

// Polls while the list is visible, and more often while a deposit is queued.
export async function refreshPending() {
  clearTimeout(timer);
  if (document.hidden || $("lists").hidden) return;
  const mine = ++turn;
  let pause = 5000;
  try {
    const got = await ask("recent");
    if (mine !== turn || isActing) return;
    draw(got);
    trouble(got.served ? "" : words.unserved);
    if (got.open.some(item => item.code === "queued")) pause = 700;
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
