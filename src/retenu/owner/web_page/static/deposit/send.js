// What the form and the bookmarklet's window share.

import { $, ask } from "../common.js";
import { words } from "./words.js";

const SEEN_MILLISECONDS = 500;

export function tell(message, className = "quiet") {
  Object.assign($("said"), { className, textContent: message });
}

// For a form that another site may have filled. A key held down, or a click meant for that site,
// must not count as consent.
export function waitUntilSeen() {
  $("send").disabled = true;
  setTimeout(() => { $("send").disabled = false; }, SEEN_MILLISECONDS);
  document.addEventListener("keydown", event => {
    if (event.key === "Enter" && event.repeat) {
      event.preventDefault();
      event.stopPropagation();
    }
  }, true);
}

// Returns false on an error, which it shows. `check` may refuse the body, by throwing.
export async function send(path, body, check = () => {}) {
  $("send").disabled = true;
  tell(words.sending);
  try {
    await check();
    await ask(path, { method: "POST", body });
    tell(words.deposited);
    return true;
  } catch (error) {
    tell(error.message, "reason");
    return false;
  } finally {
    $("send").disabled = false;
  }
}
