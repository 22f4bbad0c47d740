// What the form and the bookmarklet's window share.

import { $, ask } from "../common.js";
import { words } from "./words.js";

// Sends the form with its "why" and tags. Returns false on an error, and keeps what was typed.
export async function send(path, body) {
  body.set("why", $("why").value);
  body.set("tags", $("tags").value);
  $("send").disabled = true;
  $("said").textContent = words.sending;
  try {
    await ask(path, { method: "POST", body });
    $("deposit").reset();
    $("said").className = "quiet";
    $("said").textContent = words.deposited;
    return true;
  } catch (error) {
    $("said").className = "reason";
    $("said").textContent = error.message;
    return false;
  } finally {
    $("send").disabled = false;
  }
}
