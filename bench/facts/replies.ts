// Keeps an endpoint's replies on disk by request, so that a change to the safeguards costs no calls.

import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

/** A `fetch` that answers from `folder` the requests that were made before. */
export function keepingReplies(folder: string): typeof fetch {
  mkdirSync(folder, { recursive: true });
  return async (url, init) => {
    const request = JSON.stringify([url, init?.body]);
    const file = join(folder, `${createHash("sha256").update(request).digest("hex")}.json`);
    if (!existsSync(file)) {
      const response = await fetch(url, init);
      if (!response.ok) return response;
      writeFileSync(file, await response.text());
    }
    return new Response(readFileSync(file, "utf8"), { headers: { "content-type": "application/json" } });
  };
}
