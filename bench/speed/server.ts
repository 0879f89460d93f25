// Serves contenders, in either host, their code, the model, messages, vectors and the rows of prepared stores.

import { createReadStream, existsSync, readFileSync, statSync } from "node:fs";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { basename, extname, join } from "node:path";
import { json } from "node:stream/consumers";
import { deserialize } from "node:v8";
import { folderStorage } from "../../pkg/src/store/folder.js";
import { here } from "./bundle.ts";
import { LAST_KEY, packRows } from "./realm/rows.ts";
import type { Workload } from "./workload.ts";

const TYPES: Record<string, string> = {
  ".html": "text/html",
  ".js": "text/javascript",
  ".mjs": "text/javascript",
  ".wasm": "application/wasm",
};

export interface Served {
  staged: string;
  models: string;
  /** Where the prepared stores and graphs are. */
  folder: string;
  workload: Workload | undefined;
}

/** Returns the port. The server does not keep the process alive. */
export async function serve({ staged, models, folder, workload }: Served): Promise<number> {
  const runtime = (...owner: string[]) => join(here, ...owner, "node_modules/onnxruntime-web/dist");
  const mounts = Object.entries({
    "/models/": models,
    "/wasm/": join(staged, "pkg", "wasm"),
    "/runtime/": runtime(),
    "/transformers-runtime/": [runtime("node_modules/@huggingface/transformers"), runtime()].find(existsSync)!,
    "/": join(staged, "page"),
  });

  async function answer(request: IncomingMessage, response: ServerResponse): Promise<unknown> {
    const { pathname } = new URL(request.url!, "http://localhost");
    if (pathname === "/vectors") {
      const vectors = await workload!.vectors((await json(request)) as string[]);
      return response.end(Buffer.concat(vectors.map((v) => new Uint8Array(v.buffer, v.byteOffset, v.byteLength))));
    }
    if (pathname === "/messages") {
      const { from, to, period } = (await json(request)) as { from: number; to: number; period: number };
      return response.end(JSON.stringify(workload!.messages(from, to, period)));
    }
    if (pathname === "/rows") {
      const { name, start } = (await json(request)) as { name: string; start: number[] };
      const store = await folderStorage(join(folder, basename(name))).open("default");
      const rows = await store.scan({ start: Uint8Array.from(start), end: LAST_KEY, limit: 5000 });
      await store.close?.();
      return response.end(packRows(rows));
    }
    if (pathname.startsWith("/kept/")) return response.end(deserialize(readFileSync(join(folder, basename(pathname)))));

    const [prefix, mount] = mounts.find(([start]) => pathname.startsWith(start))!;
    const file = join(mount, pathname.slice(prefix.length));
    const stats = statSync(file, { throwIfNoEntry: false });
    if (!stats?.isFile()) return response.writeHead(404).end("Not found");
    const etag = `"${stats.size}-${stats.mtimeMs}"`;
    // Isolation gives a page a fine clock. No contender uses threads.
    const isolated = { "cross-origin-opener-policy": "same-origin", "cross-origin-embedder-policy": "require-corp" };
    const headers = { ...isolated, etag, "cache-control": "no-cache" };
    if (request.headers["if-none-match"] === etag) return response.writeHead(304, headers).end();
    const type = TYPES[extname(file)] ?? "application/octet-stream";
    response.writeHead(200, { ...headers, "content-type": type, "content-length": stats.size });
    return createReadStream(file).pipe(response);
  }

  // A contender may compute for minutes between two requests on one connection.
  const server = createServer({ keepAliveTimeout: 0, requestTimeout: 0 }, (request, response) => {
    answer(request, response).catch((error: unknown) => response.writeHead(500).end(String(error)));
  });
  await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve).unref());
  return (server.address() as AddressInfo).port;
}
