// The form: text, and files that were chosen, dropped or pasted.

import { $, element } from "../common.js";
import { send } from "./send.js";
import { words } from "./words.js";

let chosen = [];

function choose(files) {
  chosen = files;
  $("chosen").replaceChildren(...files.map(file => element("li", {}, element("button", {
    type: "button",
    ariaLabel: `${words.remove} ${file.name}`,
    onclick: () => choose(chosen.filter(other => other !== file)),
  }, `${file.name} ×`))));
  $("send").focus();
}

export function startForm(afterDeposit) {
  $("choose").onclick = () => $("files").click();
  $("files").onchange = () => {
    choose([...chosen, ...$("files").files]);
    $("files").value = "";
  };
  const take = (event, { files }) => {
    if (!files.length) return;
    event.preventDefault();
    location.hash = "";
    choose([...chosen, ...files]);
  };
  // Office programs put a picture of the selection on the clipboard as well as its text.
  document.onpaste = event => {
    if (!event.clipboardData.getData("text/plain")) take(event, event.clipboardData);
  };
  document.ondragover = event => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    document.body.classList.add("dragging");
  };
  document.ondragleave = () => document.body.classList.remove("dragging");
  document.ondrop = event => {
    document.ondragleave();
    take(event, event.dataTransfer);
  };
  $("text").oninput = () => $("said").replaceChildren();
  $("text").onkeydown = event => {
    const isLink = /^https?:\S+$/.test($("text").value.trim()) && !event.shiftKey;
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey || isLink)) {
      event.preventDefault();
      $("send").click();
    }
  };
  $("deposit").onsubmit = async event => {
    event.preventDefault();
    const body = new FormData();
    body.set("text", $("text").value);
    for (const file of chosen) body.append("file", file);
    if (chosen.length || $("text").value.trim()) {
      if (!await send("deposit", body)) return;
      choose([]);
      afterDeposit();
    }
    $("text").focus();
  };
}
