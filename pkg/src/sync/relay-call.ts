// Requests to the relay. They run in the app's thread, where its token function and its `fetch` are.

import { MemoryError } from "../error.js";
import { later, unlessAborted } from "../jobs/waiting.js";
import { type AccessToken, poster } from "../remote/request.js";

export interface RelayEndpoint {
  url: string;
  token: AccessToken;
  send: typeof fetch | undefined;
  /** For a request that only listens, where the platform's `fetch` would keep the process alive. */
  listen?: typeof fetch | undefined;
}

export interface RelayCall {
  body: string;
  /** The relay holds it until another device writes. */
  listens?: boolean;
}

/** A megabyte on a slow line, or the relay's longest wait, with room to spare. */
const TIMEOUT_MS = 60_000;

export function relayCaller({ url, token, send, listen }: RelayEndpoint) {
  const post = poster(token);
  const inFlight = new Set<AbortController>();
  return {
    async call({ body, listens }: RelayCall): Promise<string> {
      const ending = new AbortController();
      const cancel = later(TIMEOUT_MS, () => ending.abort());
      inFlight.add(ending);
      try {
        const sending = post(url, body, send ?? ((listens && listen) || fetch), ending.signal);
        return await unlessAborted(sending, ending.signal);
      } catch (error) {
        throw ending.signal.aborted ? new MemoryError("network_failed", "The relay did not answer in time.") : error;
      } finally {
        cancel();
        inFlight.delete(ending);
      }
    },
    abort: () => inFlight.forEach((ending) => ending.abort()),
  };
}
