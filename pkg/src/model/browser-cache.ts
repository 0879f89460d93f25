// The model cache in a page or a Web Worker: the origin's Cache API.

import { chunksOf, shown } from "./download.js";
import type { ModelCache } from "./hosted.js";
import type { ModelFile } from "./minilm.js";

const NAME = "purrsist-models";

/** Where there is no Cache API, or it is denied, every method fails and the model is downloaded each time. */
export function browserCache(folder: URL): ModelCache {
  const key = (file: ModelFile) => shown(folder) + file.name;
  return {
    async *read(file) {
      const response = await caches.match(key(file), { cacheName: NAME });
      if (!response?.body) throw new Error(`${file.name} is not cached`);
      yield* chunksOf(response.body);
    },
    async write(file) {
      const cache = await caches.open(NAME);
      // The browser keeps blobs outside this realm's heap.
      const parts: Blob[] = [];
      return {
        append: (block) => void parts.push(new Blob([block])),
        commit: () => cache.put(key(file), new Response(new Blob(parts))),
      };
    },
  };
}
