// The form: text, and files that were chosen, dropped or pasted.

import { $, element } from "../common.js";
import { checkFiles, filesIn } from "./files.js";
import { send, tell, waitUntilSeen } from "./send.js";
import { takeShare } from "./share.js";
import { words } from "./words.js";

// The fields, each with what joins two of its values.
const FIELDS = { text: "\n", why: "; ", tags: ", " };

let chosen = [];

function choose(files) {
  chosen = files;
  $("chosen").replaceChildren(...files.map(file => element("li", {}, element("button", {
    type: "button",
    ariaLabel: `${words.remove} ${file.name}`,
    onclick: () => {
      choose(chosen.filter(other => other !== file));
      $("choose").focus();
    },
  }, `${file.name} ×`))));
}

function add(files) {
  choose([...chosen, ...files]);
  $("send").focus();
}

// The form is emptied as it is sent, so that the next deposit can be typed meanwhile.
// After an error, what was sent is put back before that.
async function submit() {
  const body = new FormData(), files = chosen;
  for (const id in FIELDS) body.set(id, $(id).value);
  for (const file of files) body.append("file", file);
  $("deposit").reset();
  choose([]);
  if (await send("deposit", body, () => checkFiles(files))) {
    if (hasContent()) tell(words.notYetSent);
    return true;
  }
  for (const [id, joiner] of Object.entries(FIELDS)) {
    $(id).value = [body.get(id), $(id).value].filter(Boolean).join(joiner);
  }
  choose([...files, ...chosen]);
  return false;
}

const hasContent = () => chosen.length || $("text").value.trim();

async function offerShare() {
  const share = await takeShare();
  if (!share) return;
  waitUntilSeen();
  $("text").value = share.text;
  choose(share.files);
  tell(words.shared);
}

export function startForm(afterDeposit) {
  $("choose").onclick = () => $("files").click();
  $("files").onchange = () => {
    add($("files").files);
    $("files").value = "";
  };
  const take = (event, transfer) => {
    if (!transfer.files.length) return;
    event.preventDefault();
    location.hash = "";
    filesIn(transfer).then(add, error => tell(error.message, "reason"));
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
    $("text").focus();
    if (hasContent() && await submit()) afterDeposit();
  };
  offerShare();
}
