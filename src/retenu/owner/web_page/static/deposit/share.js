// Takes what was shared with the installed page. Any site can share too, so it only fills the form.

// service-worker.js leaves it in this cache.
const SHARED = "shared";

export async function takeShare() {
  // A browser has no service worker over plain HTTP, except on loopback.
  navigator.serviceWorker?.register("service-worker.js").catch(console.warn);
  if (!new URLSearchParams(location.search).has(SHARED)) return null;
  history.replaceState(history.state, "", location.pathname + location.hash);
  const form = await (await window.caches?.match(SHARED))?.formData();
  if (!form) return null;
  await caches.delete(SHARED);
  const [title, text, url] = ["title", "text", "url"].map(name => String(form.get(name) ?? "").trim());
  const files = form.getAll("file").filter(file => file instanceof File && file.name);
  // Apps put a link in either field. Its title is left out, or it would become the owner's reason.
  const given = [text, text.includes(url) ? "" : url].filter(Boolean).join("\n");
  return { text: given || (files.length ? "" : title), files };
}
