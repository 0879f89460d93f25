// Why a call to the endpoint failed, in terms of what the reader can do about it.
import { Explained } from "../app/report.ts";
import { settings as words } from "../languages/words.ts";

export type Cause = keyof typeof words.troubles;

const MAX_DETAIL = 300;

export class Trouble extends Explained {
  /** The server's own words. */
  readonly detail: string;
  override readonly cause: Cause;

  constructor(cause: Cause, detail = "") {
    super(cause === "cors" ? words.troubles.cors(location.origin) : words.troubles[cause]);
    this.cause = cause;
    this.detail = detail;
  }
}

/** For an error that the server sent, as a status or in the middle of a stream. */
export function refusal(status: number, body: string, apiKey: string): Trouble {
  const said = messageIn(body);
  // Some servers repeat the key that they refuse.
  const detail = (apiKey ? said.replaceAll(apiKey, "…") : said).slice(0, MAX_DETAIL);
  return new Trouble(causeOf(status, said), detail || (status === 200 ? "" : `HTTP ${status}`));
}

function causeOf(status: number, said: string): Cause {
  if (status === 401) return "key";
  if (status === 402 || status === 429) return "limit";
  if (status >= 500 || status === 200) return "server";
  const lacksModel =
    /\bmodel\b/i.test(said) && (status === 404 || /exist|found|invalid|valid model|unknown|access/i.test(said));
  if (lacksModel) return "model";
  if (status === 403 || /api.?key/i.test(said)) return "key";
  return status === 404 || status === 405 ? "address" : "refused";
}

function messageIn(body: string): string {
  try {
    const { error, message } = JSON.parse(body) as { error?: { message?: unknown }; message?: unknown };
    return [error?.message, error, message].find((text) => typeof text === "string") ?? "";
  } catch {
    // A gateway's error page is markup, and says no more than its status.
    return body.includes("<") ? "" : body.trim();
  }
}

/**
 * For a `fetch` that threw. A browser hides why, so this asks again without the key and without wanting to read the
 * answer: if that arrives, the server is up and CORS was the obstacle.
 */
export async function noAnswer(url: URL, signal: AbortSignal): Promise<Trouble> {
  try {
    await fetch(url, { method: "HEAD", mode: "no-cors", cache: "no-store", credentials: "omit", signal });
    return new Trouble("cors");
  } catch {
    if (!navigator.onLine) return new Trouble("offline");
    const local = /^(localhost|127\.[\d.]+|\[::1\])$/.test(url.hostname);
    return new Trouble(
      location.protocol === "https:" && url.protocol === "http:" && !local ? "insecure" : "unreachable",
    );
  }
}
