// What the tests of importing share.
import { open } from "./memory.js";

export const fresh = (t, options) => open(t, { embedder: false, timeZone: "Asia/Shanghai", ...options });
export const json = JSON.stringify;
export const lines = (...values) => values.map((value) => `${json(value)}\n`).join("");
export const why = ({ reasons }) => Object.fromEntries(reasons.map(({ reason, count }) => [reason, count]));
export const user = (content, fields) => ({ role: "user", content, ...fields });
export const reply = (content, fields) => ({ role: "assistant", content, ...fields });

/** Messages that the user and the assistant say in turn. */
export const turns = (...texts) => texts.map((text, n) => (n % 2 ? reply : user)(text));

export const everything = async (memory) =>
  (await memory.list({ kinds: ["message", "fact"], allScopes: true, limit: 10_000 })).items;

export async function imported(t, source, options) {
  const memory = await fresh(t);
  const report = await memory.import(source, options);
  const items = await everything(memory);
  return { memory, report, items, texts: items.map((item) => item.text) };
}

export async function* inPieces(bytes, size) {
  for (let at = 0; at < bytes.length; at += size) yield bytes.subarray(at, at + size);
}
