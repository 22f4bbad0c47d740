// Receives what the share sheet posts, and leaves it for deposit/share.js. It has no token,
// deposits nothing and caches nothing else.

const SHARED = "shared";
const here = path => new URL(path, self.registration.scope).href;

async function keep(request) {
  const cache = await caches.open(SHARED);
  await cache.put(SHARED, new Response(await request.formData()));
  return Response.redirect(here(`?${SHARED}`), 303);
}

self.addEventListener("install", () => self.skipWaiting());
self.addEventListener("fetch", event => {
  const { method, url } = event.request;
  if (method === "POST" && url === here("share")) event.respondWith(keep(event.request));
});
