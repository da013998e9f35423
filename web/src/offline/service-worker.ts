// Serves one whole release of the site from a cache. A new release is downloaded in full before it takes over.

/** The build puts this in front: see `stampRelease`. */
declare const RELEASE: { id: string; files: string[] };

// TypeScript cannot have the types of a page and of a service worker in one project.
interface LifeEvent {
  waitUntil(work: Promise<unknown>): void;
}
declare const self: {
  registration: { scope: string };
  clients: { claim(): Promise<void> };
  skipWaiting(): Promise<void>;
  addEventListener(type: "install" | "activate", listener: (event: LifeEvent) => void): void;
  addEventListener(
    type: "fetch",
    listener: (event: { request: Request; respondWith(response: Promise<Response>): void }) => void,
  ): void;
};

const { scope } = self.registration;
/** Other copies of the site may share the origin. */
const CACHE_PREFIX = `shaderlens ${scope} `;
const CACHE = CACHE_PREFIX + RELEASE.id;

/** These have their content's hash in their name, so any copy is as good as any other. */
const isAsset = (url: string): boolean => url.startsWith(`${scope}assets/`);

function keyOf(address: string): string {
  const { origin, pathname } = new URL(address, scope);
  return origin + pathname.replace(/\/index\.html$/, "/");
}

const KEYS = new Set(RELEASE.files.map(keyOf));

async function download(url: string): Promise<Response> {
  const response =
    (isAsset(url) && (await caches.match(url))) || (await fetch(url, { cache: isAsset(url) ? "default" : "reload" }));
  if (!response.ok) throw new Error(`${url} gave status ${response.status}`);
  // A copy, because a browser refuses to navigate to a response that was redirected.
  return new Response(await response.blob(), response);
}

async function install(): Promise<void> {
  const responses = await Promise.all([...KEYS].map(async (url) => [url, await download(url)] as const));
  const cache = await caches.open(CACHE);
  await Promise.all(responses.map(([url, response]) => cache.put(url, response)));
  await self.skipWaiting();
}

/** The release before stays, for pages that are still open and may yet load a part of it. */
async function activate(): Promise<void> {
  const older = (await caches.keys()).filter((name) => name.startsWith(CACHE_PREFIX) && name !== CACHE);
  await Promise.all(older.slice(0, -1).map((name) => caches.delete(name)));
  await self.clients.claim();
}

async function answer(request: Request, key: string): Promise<Response> {
  const cached = await caches.match(key, { ignoreVary: true, ...(!isAsset(key) && { cacheName: CACHE }) });
  // A copy has no address of its own, so a script keeps the query that it was asked for with.
  return cached ? new Response(cached.body, cached) : fetch(request);
}

self.addEventListener("install", (event) => event.waitUntil(install()));
self.addEventListener("activate", (event) => event.waitUntil(activate()));
self.addEventListener("fetch", (event) => {
  const key = keyOf(event.request.url);
  if (event.request.method === "GET" && (KEYS.has(key) || isAsset(key))) event.respondWith(answer(event.request, key));
});

export {};
