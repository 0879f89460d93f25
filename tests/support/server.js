// HTTP servers on loopback, each on a port of its own.
import { createReadStream, statSync } from "node:fs";
import { createServer } from "node:http";
import { extname, join } from "node:path";

const TYPES = {
  ".html": "text/html; charset=utf-8",
  ".js": "text/javascript",
  ".mjs": "text/javascript",
  ".css": "text/css",
  ".json": "application/json",
  ".svg": "image/svg+xml",
  ".txt": "text/plain; charset=utf-8",
  ".wasm": "application/wasm",
};

/** Serves `handle` and returns `{ url, paths, close }`, where `paths` lists what was asked for so far. */
export async function listen(handle) {
  const paths = [];
  const server = createServer((request, response) => {
    paths.push(new URL(request.url, "http://localhost").pathname);
    return handle(request, response);
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    paths,
    close() {
      server.closeAllConnections();
      return new Promise((resolve) => server.close(resolve));
    },
  };
}

/** A handler that serves folders by URL prefix, such as `{ "/model/": folder }`. The first match wins. */
export function files(mounts) {
  return (request, response) => {
    const { pathname } = new URL(request.url, "http://localhost");
    const [prefix, folder] = Object.entries(mounts).find(([start]) => pathname.startsWith(start)) ?? [];
    const file = folder && join(folder, pathname.slice(prefix.length), pathname.endsWith("/") ? "index.html" : "");
    const stats = file && statSync(file, { throwIfNoEntry: false });
    if (!stats?.isFile()) return response.writeHead(404).end("Not found");
    response.writeHead(200, {
      "content-type": TYPES[extname(file)] ?? "application/octet-stream",
      "content-length": stats.size,
      // Whatever is not fetched again was then kept by purrsist, and not by the browser's HTTP cache.
      "cache-control": "no-store",
    });
    createReadStream(file).pipe(response);
  };
}

/** Answers as a single-page app's host does for a file it lacks. */
export function htmlFallback(_request, response) {
  response.writeHead(200, { "content-type": TYPES[".html"] }).end("<!doctype html><title>App</title><p>Welcome");
}
