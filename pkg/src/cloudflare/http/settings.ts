// The variables that the handler reads. A wrong one closes the Worker; it never falls back to something looser.

import { HttpError } from "./failure.js";
import { MAKE_SECRET, weaknessOf } from "./token.js";

export interface HttpEnv {
  /** The admin key, which also signs users' tokens. Without it every request is refused. */
  PURRSIST_SECRET?: string;
  /** The origins whose pages may call, separated by commas. Default: none but the Worker's own. */
  PURRSIST_ALLOWED_ORIGINS?: string;
  /** For each user. Default: 600. */
  PURRSIST_REQUESTS_PER_MINUTE?: string | number;
  /** Default: 2 MiB. */
  PURRSIST_MAX_BODY_BYTES?: string | number;
  /** The most that one user's devices may keep on the sync relay. Default: 1 GB. */
  PURRSIST_MAX_SYNC_BYTES?: string | number;
  /** "true" lets Mem0's clients delete every user with one `deleteUsers` that names none. Default: "false". */
  PURRSIST_MEM0_DELETE_ALL_USERS?: string | boolean;
  /** The one model that the LLM relay serves. Without it the relay is off. */
  PURRSIST_RELAY_MODEL?: string;
  /** Default: "https://api.openai.com/v1". */
  PURRSIST_RELAY_BASE_URL?: string;
  PURRSIST_RELAY_API_KEY?: string;
  /** For each user. Default: 200,000. */
  PURRSIST_RELAY_TOKENS_PER_DAY?: string | number;
  /** The longest reply. Default: 4,096. */
  PURRSIST_RELAY_MAX_TOKENS?: string | number;
}

export interface RelaySettings {
  model: string;
  url: string;
  apiKey: string | undefined;
  tokensPerDay: number;
  maxTokens: number;
}

export interface HttpSettings {
  secret: string;
  origins: string[];
  requestsPerMinute: number;
  maxBodyBytes: number;
  maxSyncBytes: number;
  mem0DeletesAllUsers: boolean;
  relay: RelaySettings | undefined;
}

export function readSettings(env: HttpEnv): HttpSettings {
  const secret = text(env, "PURRSIST_SECRET");
  const weakness = secret === undefined ? "is not set" : weaknessOf(secret);
  if (secret === undefined || weakness) {
    const cure = `Make one with \`${MAKE_SECRET}\` and set it with \`npx wrangler secret put PURRSIST_SECRET\``;
    const message = `This Worker is closed, because PURRSIST_SECRET ${weakness}. ${cure}, or locally in .dev.vars.`;
    throw new HttpError(503, "not_configured", message);
  }
  return {
    secret,
    origins: (text(env, "PURRSIST_ALLOWED_ORIGINS")?.match(/[^\s,]+/g) ?? []).map(origin),
    requestsPerMinute: count(env, "PURRSIST_REQUESTS_PER_MINUTE", 600),
    // A body is held several times over on its way to the engine, and many requests share an isolate's 128 MB.
    maxBodyBytes: count(env, "PURRSIST_MAX_BODY_BYTES", 2 * 2 ** 20),
    maxSyncBytes: count(env, "PURRSIST_MAX_SYNC_BYTES", 1e9),
    mem0DeletesAllUsers: flag(env, "PURRSIST_MEM0_DELETE_ALL_USERS"),
    relay: relay(env),
  };
}

function relay(env: HttpEnv): RelaySettings | undefined {
  const model = text(env, "PURRSIST_RELAY_MODEL");
  if (model === undefined) return undefined;
  const base = text(env, "PURRSIST_RELAY_BASE_URL") ?? "https://api.openai.com/v1";
  if (!/^https?:\/\//i.test(base) || !URL.canParse(base)) wrong("PURRSIST_RELAY_BASE_URL", "an http or https URL");
  const apiKey = text(env, "PURRSIST_RELAY_API_KEY");
  if (/[^ -~]/.test(apiKey ?? "")) wrong("PURRSIST_RELAY_API_KEY", "printable ASCII on one line");
  const url = new URL(base);
  url.pathname = url.pathname.replace(/(\/chat\/completions)?\/?$/, "/chat/completions");
  return {
    model,
    url: url.href,
    apiKey,
    tokensPerDay: count(env, "PURRSIST_RELAY_TOKENS_PER_DAY", 200_000),
    maxTokens: count(env, "PURRSIST_RELAY_MAX_TOKENS", 4096),
  };
}

function origin(entry: string): string {
  if (!/^[a-z][\w+.-]*:\/\/[^/*?#@]+\/?$/i.test(entry) || !URL.canParse(entry)) {
    wrong("PURRSIST_ALLOWED_ORIGINS", 'a list such as "https://app.example.com, http://localhost:5173", with no "*"');
  }
  // Not `origin`, which is "null" for a browser extension or an app's own scheme.
  const { protocol, host } = new URL(entry);
  return `${protocol}//${host}`;
}

function text(env: HttpEnv, name: keyof HttpEnv): string | undefined {
  return String(env[name] ?? "").trim() || undefined;
}

function count(env: HttpEnv, name: keyof HttpEnv, otherwise: number): number {
  const value = Number(text(env, name) ?? otherwise);
  return Number.isSafeInteger(value) && value > 0 ? value : wrong(name, "a whole number above 0");
}

function flag(env: HttpEnv, name: keyof HttpEnv): boolean {
  const value = text(env, name) ?? "false";
  return value === "true" || (value !== "false" && wrong(name, '"true" or "false"'));
}

function wrong(name: keyof HttpEnv, what: string): never {
  throw new HttpError(503, "not_configured", `This Worker is closed, because ${name} is wrong. Make it ${what}.`);
}
