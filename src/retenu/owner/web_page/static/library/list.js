// The newest notes, and search results.

import { $, ask, element, rowsIn, trouble } from "../common.js";
import { words } from "./words.js";

const show = rowsIn($("rows"));
let timer, turn = 0;

const noteRow = ({ id, title, summary }) => element("li", {},
  element("a", { className: "title", href: `#note=${id}` }, title), element("span"),
  element("p", { className: "summary" }, summary));
const remarkRow = text => element("li", { className: "quiet" }, text);

export async function refreshList() {
  const mine = ++turn, query = $("query").value.trim();
  try {
    const { notes, notices } = await ask(`search?${new URLSearchParams({ q: query })}`);
    if (mine !== turn) return;
    if (!notes.length) notices.unshift(query ? words.nothingFound : words.nothingYet);
    show([...notes.map(note => [noteRow, note]), ...notices.map(notice => [remarkRow, notice])]);
    $("heading").textContent = query ? words.found : words.recent;
  } catch (error) {
    trouble(error.message);
  }
}

export function startList() {
  $("query").oninput = () => {
    clearTimeout(timer);
    timer = setTimeout(refreshList, 200);
  };
}
