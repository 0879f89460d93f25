// Arguments to JSON text, and results back.
//
// `JSON.stringify` drops or changes what it cannot express, and a dropped filter erases too much. This
// encoder refuses such values instead. The bytes and URLs that a message may hold are tagged.

import { invalid } from "./checks.js";
import { MemoryError } from "./error.js";

const TAG = "$purrsist";
/** Above the engine's own limits, and below the depth at which its JSON parser gives up. */
const MAX_DEPTH = 100;

/** A provider may put bytes in any field of a message. `metadata` is plain data throughout, whatever its keys. */
type Region = "options" | "message" | "content" | "metadata";

function regionAt(region: Region, key: string): Region {
  if (region === "content" || region === "metadata") return region;
  if (key === "metadata") return key;
  if (region === "message" || key === "content" || key === "extras") return "content";
  return key === "messages" || key === "query" ? "message" : region;
}

/** With `keepUndefined`, an undefined field becomes null, which the engine refuses, instead of vanishing. */
export function encodeArguments(args: Record<string, unknown>, { keepUndefined = false } = {}): string {
  const ancestors = new Set<object>();
  const path: string[] = [];

  const refuse = (what: string) =>
    invalid(`${path.join(".")} is ${what}, which cannot be stored. Pass plain JSON values or dates.`);

  const child = (key: string, value: unknown, region: Region) => {
    path.push(key);
    const json = encode(value, region);
    path.pop();
    return json;
  };

  function encode(value: unknown, region: Region): string {
    if (value === undefined || value === null) return "null";
    if (typeof value === "string") return quote(value);
    if (typeof value === "boolean") return String(value);
    if (typeof value === "number") return Number.isFinite(value) ? String(value) : refuse(String(value));
    if (typeof value !== "object") return refuse(`a ${typeof value}`);
    if (ancestors.has(value)) return refuse("a reference to something that contains it");
    if (ancestors.size >= MAX_DEPTH) {
      throw new MemoryError("limit_exceeded", `${path[0]} is nested over ${MAX_DEPTH} levels deep. Flatten it.`);
    }
    ancestors.add(value);
    const json = encodeObject(value, region);
    ancestors.delete(value);
    return json;
  }

  function encodeObject(value: object, region: Region): string {
    // Unlike `instanceof`, this also knows the values of another frame or realm.
    const kind = Object.prototype.toString.call(value).slice(8, -1);
    if (kind === "Array") {
      return `[${Array.from(value as unknown[], (item, i) => child(String(i), item, region)).join()}]`;
    }
    if (kind === "Date") {
      return Number.isNaN(+value) ? refuse("an invalid Date") : quote((value as Date).toISOString());
    }
    if (region === "content") {
      if (kind === "URL") return tagged(kind, quote(String(value)));
      if (kind === "Uint8Array" || kind === "ArrayBuffer") {
        return tagged(kind, `"${toBase64(new Uint8Array(value as ArrayBuffer))}"`);
      }
    }
    if (kind !== "Uint8Array" && "toJSON" in value && typeof value.toJSON === "function") {
      return encode(value.toJSON(), region);
    }
    if (kind !== "Object") return refuse(`of type ${kind}`);
    const fields = Object.entries(value)
      .filter(([, field]) => keepUndefined || field !== undefined)
      .map(([key, field]) => {
        // The app's own keys that look like the tag get one more "$".
        const name = region === "content" && TAG_LIKE.test(key) ? `$${key}` : key;
        return `${quote(name)}:${child(key, field, regionAt(region, key))}`;
      });
    return `{${fields.join()}}`;
  }

  return encode(args, "options");
}

export function decodeResult(json: string): unknown {
  const result: unknown = JSON.parse(json);
  return json.includes(TAG) ? untag(result, "options") : result;
}

const TAG_LIKE = /^\$+purrsist$/;
const tagged = (kind: string, json: string) => `{"${TAG}":["${kind}",${json}]}`;
const quote = (text: string) => JSON.stringify(text.replace(/\p{Surrogate}/gu, "\uFFFD"));

function untag(value: unknown, region: Region): unknown {
  if (typeof value !== "object" || value === null || region === "metadata") return value;
  if (Array.isArray(value)) return value.map((item) => untag(item, region));
  if (region === "content" && TAG in value && Array.isArray(value[TAG])) {
    const [kind, text] = value[TAG] as [string, string];
    try {
      if (kind === "URL") return new URL(text);
      const bytes = fromBase64(text);
      return kind === "ArrayBuffer" ? bytes.buffer : bytes;
    } catch {
      // An HTTP caller or an imported file wrote this tag. It must not make the record unreadable.
      return value;
    }
  }
  return Object.fromEntries(
    Object.entries(value).map(([key, field]) => [
      region === "content" && TAG_LIKE.test(key) ? key.slice(1) : key,
      untag(field, regionAt(region, key)),
    ]),
  );
}

/** The platform's encoder, because the library in `libraries/bytes.ts` would add a third to `purrsist/remote`. */
function toBase64(bytes: Uint8Array): string {
  let binary = "";
  for (let i = 0; i < bytes.length; i += 8192) binary += String.fromCharCode(...bytes.subarray(i, i + 8192));
  return btoa(binary);
}

/** `Uint8Array.from` would first make an array of all the characters, which takes many times a photo's size. */
function fromBase64(text: string): Uint8Array {
  const binary = atob(text);
  const bytes = new Uint8Array(binary.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = binary.charCodeAt(i);
  return bytes;
}
