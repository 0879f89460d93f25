// Keeps one whole version of the app in a cache, and serves it with or without a network.
// The model is left alone: the package checks and caches it, and a copy here would double it.
// The build transpiles this file by itself, so it can import nothing.

/** Written above this code by the build. `files` maps each path to its integrity hash. */
declare const BUILD: { version: string; entry: string; files: Record<string, string> };

// TypeScript cannot load its worker library beside the DOM's.
interface WorkerEvent {
  data: unknown;
  ports: readonly MessagePort[];
  request: Request;
  waitUntil(work: Promise<unknown>): void;
  respondWith(response: Promise<Response>): void;
}
const worker = self as unknown as {
  registration: ServiceWorkerRegistration;
  clients: { claim(): Promise<void>; matchAll(options: { includeUncontrolled: true }): Promise<{ url: string }[]> };
  skipWaiting(): Promise<void>;
  addEventListener(type: string, listener: (event: WorkerEvent) => void): void;
};

const HOME = worker.registration.scope;
/** Two copies of the app may share an origin, and with it the caches. */
const PREFIX = `inglenook ${HOME} `;
const CACHE = PREFIX + BUILD.version;
/**
 * A copy of the page of the version that the user has chosen. The old worker serves it until every tab has closed.
 *
 * Replacing that worker with `skipWaiting` is unreliable while tabs are loading. Chromium stops it first, and if a
 * request starts it again, the new one goes on waiting for up to five minutes. A page that loads meanwhile can hang.
 */
const CHOSEN = `${HOME}chosen`;

worker.addEventListener("install", (event) => event.waitUntil(store()));
worker.addEventListener("activate", (event) =>
  event.waitUntil(Promise.all([versions().then(dropChoice), worker.clients.claim()])),
);

worker.addEventListener("message", (event) => {
  const reply = (answer: unknown) => event.ports[0]?.postMessage(answer);
  if (event.data === "choose") event.waitUntil(choose().then(reply, () => reply(false)));
  if (event.data === "take over") event.waitUntil(worker.skipWaiting());
  if (event.data === "chosen?") event.waitUntil(isChosen().then(reply));
  if (event.data === "opened") event.waitUntil(dropOtherVersions());
});

worker.addEventListener("fetch", (event) => {
  const { request } = event;
  const address = request.url.replace(/[?#].*/s, "");
  if (request.method !== "GET" || !address.startsWith(HOME)) return;
  const path = address.slice(HOME.length);
  if (path === "" || path === "index.html") event.respondWith(serve(HOME, request));
  else if (path.startsWith("assets/") || Object.hasOwn(BUILD.files, path)) event.respondWith(serve(address, request));
});

/** All or nothing: a host that is halfway through a release must not replace a version that works. */
async function store(): Promise<void> {
  // A host may add to a page as it serves it, so the page is known by its script and not by a hash.
  const page = await fetch(HOME, { cache: "no-cache" });
  if (!page.ok || !(await page.clone().text()).includes(BUILD.entry))
    throw new Error("The page is of another version.");
  const cache = await caches.open(CACHE);
  await cache.addAll(
    Object.entries(BUILD.files).map(
      // A name under assets/ holds its content's hash, so the copy that the page has just fetched will do.
      ([path, integrity]) =>
        new Request(path, { integrity, cache: path.startsWith("assets/") ? "default" : "no-cache" }),
    ),
  );
  await cache.put(HOME, page);
}

const inOwnCache = (address: string) => caches.match(address, { cacheName: CACHE, ignoreVary: true });
const inAnyCache = (address: string) => caches.match(address, { ignoreVary: true });
const versions = async () => (await caches.keys()).filter((name) => name.startsWith(PREFIX));
const isChosen = async () => (await inOwnCache(CHOSEN)) !== undefined;

async function choose(): Promise<boolean> {
  const page = await inOwnCache(HOME);
  if (!page) return false;
  await (await caches.open(CACHE)).put(CHOSEN, page);
  await dropChoice((await versions()).filter((name) => name !== CACHE));
  return true;
}

async function dropChoice(names: string[]): Promise<void> {
  for (const name of names) await (await caches.open(name)).delete(CHOSEN, { ignoreVary: true });
}

/** A tab that runs another version finds its files in that version's cache. */
async function find(address: string): Promise<Response | undefined> {
  if (address === HOME) return (await inAnyCache(CHOSEN)) ?? inOwnCache(HOME);
  return (await inOwnCache(address)) ?? inAnyCache(address);
}

async function serve(address: string, request: Request): Promise<Response> {
  return (await find(address).catch(() => undefined)) ?? fetch(request);
}

/** Only when the tab that has just opened is alone, and no version newer than this one is on its way. */
async function dropOtherVersions(): Promise<void> {
  const tabs = await worker.clients.matchAll({ includeUncontrolled: true });
  const others = (await versions()).filter((name) => name !== CACHE);
  const chosen = await isChosen();
  const { installing, waiting } = worker.registration;
  if (installing || (waiting && !chosen) || tabs.filter(({ url }) => url.startsWith(HOME)).length > 1) return;
  await Promise.all(others.map((name) => caches.delete(name)));
}
