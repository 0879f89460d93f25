// A key as text that a person can write down: 160 random bits in Bech32m, whose checksum catches slips of the pen.

import { fromBech32m, toBech32m } from "./libraries/bytes.js";
import { invalid } from "./checks.js";
import { MemoryError, toMemoryError } from "./error.js";

const PREFIX = "purr";
const BYTES = 20;

/** The text of `generateKey`, or a function that gives it. */
export type KeySource = string | (() => Promise<string> | string);

/** Makes a key for `openMemory`. Nobody can read the memory without it, and it cannot be recovered. */
export async function generateKey(): Promise<string> {
  const text = toBech32m(PREFIX, crypto.getRandomValues(new Uint8Array(BYTES)));
  return `${PREFIX}1-${text.slice(PREFIX.length + 1).replace(/.{4}(?=.{3})/g, "$&-")}`;
}

/** The key in one spelling, whatever its case, spaces and dashes. No error quotes it. */
export async function readKey(source: unknown, name: string): Promise<string> {
  const given: unknown = await Promise.resolve()
    .then(() => (typeof source === "function" ? source() : source))
    .catch((thrown: unknown) => Promise.reject(toMemoryError(thrown, "missing_key", `The ${name} function failed`)));
  if (given === undefined || given === null || given === "") {
    throw new MemoryError("missing_key", `${name} is empty. Give the key, or leave ${name} out to do without.`);
  }
  const text = typeof given === "string" ? given.toLowerCase().replace(/[\s\p{Pd}]/gu, "") : "";
  try {
    const { prefix, bytes } = fromBech32m(text);
    if (prefix === PREFIX && bytes.length === BYTES) return text;
  } catch {
    // Refused below.
  }
  return invalid(`${name} is mistyped, or was not made by generateKey(). A key begins with "${PREFIX}1".`);
}
