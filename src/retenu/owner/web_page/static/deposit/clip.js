// The bookmarklet, and the window that it opens. Any site can open that window and message it,
// so nothing is deposited until the owner confirms, and the only message sent back is "ready".

import { $ } from "../common.js";
import { send, waitUntilSeen } from "./send.js";
import { words } from "./words.js";

const ANSWER_MILLISECONDS = 3000;
const MAX_HIGHLIGHT_LENGTH = 5000; // what the server takes

// This runs in the visited site, and holds no token. Owners keep it in their bookmarks, so its
// messages must stay supported. It is joined into one line, so put no comment inside it.
function clipper(home, longest) {
  const selection = String(getSelection()).trim().slice(0, longest + 1);
  const about = new URLSearchParams({ clip: location.href, title: document.title, selection });
  const opened = window.open(`${home}#${about}`, "_blank", "width=520,height=540");
  const origin = new URL(home).origin;
  window.addEventListener("message", function answer(event) {
    if (event.source !== opened || event.origin !== origin) return;
    window.removeEventListener("message", answer);
    const isPage = /html/.test(document.contentType);
    opened.postMessage({ html: isPage ? document.documentElement.outerHTML : "" }, origin);
  });
}

export function bookmarklet() {
  const home = JSON.stringify(location.origin + location.pathname);
  const code = `void (${clipper})(${home}, ${MAX_HIGHLIGHT_LENGTH})`;
  return `javascript:${encodeURIComponent(code.replace(/\s+/g, " "))}`;
}

// Accept the HTML only from the origin of the URL that it will be filed under.
function pageFromOpener(url) {
  return new Promise(resolve => {
    if (!window.opener) return resolve("");
    window.addEventListener("message", ({ source, origin, data }) => {
      if (source === window.opener && url.startsWith(`${origin}/`)) resolve(String(data?.html ?? ""));
    });
    window.opener.postMessage("ready", "*");
    setTimeout(resolve, ANSWER_MILLISECONDS, "");
  });
}

function showSelection(selection) {
  const fits = selection.length <= MAX_HIGHLIGHT_LENGTH;
  $("clip-highlight").hidden = !selection || !fits;
  $("clip-too-long").hidden = fits;
  $("clip-selection").textContent = selection;
}

// The selection comes in the address, so it arrives even from a site that cuts off its windows.
export async function startClip(url, title, selection) {
  $("text").hidden = $("choose").hidden = $("send").disabled = true;
  $("clip").hidden = $("deposit").hidden = false;
  $("clip-title").textContent = title.slice(0, 200);
  $("clip-url").textContent = url;
  showSelection(selection);
  $("why").focus();
  let html = await pageFromOpener(url);
  $("clip-what").textContent = html ? words.clipPage : words.clipLink;

  if (!html) document.onpaste = event => {
    const pasted = event.clipboardData.getData("text/html");
    if (!pasted) return;
    event.preventDefault();
    html = `<html><title>${$("clip-title").innerHTML}</title><body>${pasted}`;
    $("clip-what").textContent = words.clipPasted;
  };
  document.onkeydown = event => {
    if (event.key === "Escape") window.close();
  };
  waitUntilSeen();

  $("deposit").onsubmit = async event => {
    event.preventDefault();
    const body = new FormData();
    body.set("url", url);
    if (!$("clip-highlight").hidden && $("clip-keep").checked) body.set("highlight", selection);
    // The byte order mark declares UTF-8, and overrides the page's own meta tag.
    if (html) body.set("file", new Blob(["\ufeff<!doctype html>\n", html]), "page.html");
    for (const id of ["why", "tags"]) body.set(id, $(id).value);
    // The window is about to close, so anything typed from now on would be lost.
    $("why").readOnly = $("tags").readOnly = true;
    if (await send("clip", body)) {
      $("send").disabled = true;
      window.close();
    } else $("why").readOnly = $("tags").readOnly = false;
  };
}
