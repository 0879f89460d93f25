// One call over HTTP: the token, and what a reply that is not a result means.

import { isPlainError, MemoryError, toMemoryError } from "../error.js";

export type AccessToken = string | (() => Promise<string> | string);

const CURE = "Check the url, the connection, and that PURRSIST_ALLOWED_ORIGINS has a page's origin";

/** Returns the function that posts JSON text and resolves to the JSON text of the result. */
export function poster(token: AccessToken) {
  /** Kept until the Worker refuses it, and shared by the calls in flight. */
  let held: Promise<string> | undefined;

  async function ask(): Promise<string> {
    const given: unknown = typeof token === "string" ? token : await token();
    if (typeof given === "string" && /^[ -~]+$/.test(given.trim())) return given.trim();
    throw new MemoryError("unauthorized", "The token must be a string of printable ASCII on one line.");
  }

  return async function post(
    url: string,
    body: string,
    send: typeof fetch,
    signal: AbortSignal,
    mayRenew = true,
  ): Promise<string> {
    const used = (held ??= ask());
    const drop = () => held === used && (held = undefined);
    const credential = await used.catch((thrown: unknown) => {
      drop();
      throw toMemoryError(thrown, "unauthorized", "The token function failed");
    });
    const headers = { authorization: `Bearer ${credential}`, "content-type": "application/json" };
    let status: number | undefined, error: unknown;
    try {
      // A redirect could carry the user's words to a host that the app did not choose.
      const response = await send(url, { method: "POST", headers, body, signal, redirect: "manual" });
      const text = await response.text();
      status = response.status;
      if (response.headers.get("content-type")?.startsWith("application/json")) {
        if (response.ok) return text;
        ({ error } = JSON.parse(text) as { error?: unknown });
      }
    } catch (thrown) {
      if (signal.aborted) throw new MemoryError("closed", "This memory was closed while the call waited.");
      if (!status) throw toMemoryError(thrown, "network_failed", `The Worker could not be reached. ${CURE}`);
    }
    if (!isPlainError(error))
      throw new MemoryError("network_failed", `The reply (HTTP ${status}) is not purrsist's. ${CURE}.`);
    if (status === 401 && typeof token !== "string") {
      drop();
      // The Worker did nothing, so even a write is safe to send again.
      if (mayRenew) return post(url, body, send, signal, false);
    }
    throw new MemoryError(error.code, error.message);
  };
}
