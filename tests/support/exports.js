// Small files in the shapes that other products export, and a ChatGPT export of any size.
import { Uint8ArrayReader, Uint8ArrayWriter, ZipWriter } from "@zip.js/zip.js";

const BEGAN = Date.UTC(2024, 4, 1, 12) / 1000;

/** A node is `[id, parent, role, content, fields]`. Each is said ten seconds after the one before. */
export function chatGpt(id, title, nodes, current = nodes.at(-1)[0]) {
  const mapping = { root: { id: "root", message: null, parent: null } };
  for (const [n, [key, parent, role, said, fields]] of nodes.entries()) {
    const content = typeof said === "string" ? { content_type: "text", parts: [said] } : said;
    const message = { id: key, author: { role }, create_time: BEGAN + 10 * n, content, recipient: "all", ...fields };
    mapping[key] = { id: key, parent, message };
  }
  return { title, create_time: BEGAN, mapping, current_node: current, conversation_id: id };
}

/** A conversation with no branches, which the user begins. */
export function plainChat(id, lines, fields) {
  const node = (line, n) => [`m${n}`, n ? `m${n - 1}` : "root", n % 2 ? "assistant" : "user", line, fields];
  return chatGpt(id, `About ${id}`, lines.map(node));
}

export const clipping = (book, heading, text) => `\ufeff${book}\r\n- ${heading}\r\n\r\n${text}\r\n==========\r\n`;

/** `options` are those of zip.js. */
export async function zipOf(files, options) {
  const zip = new ZipWriter(new Uint8ArrayWriter(), { useWebWorkers: false, ...options });
  for (const [name, content] of Object.entries(files)) {
    await zip.add(name, new Uint8ArrayReader(new Uint8Array(Buffer.from(content))));
  }
  return zip.close();
}

/** The word that only conversation `n` of a long export has. */
export const markerOf = (n) => `parcel${n}x`;

/** Yields about `bytes` of JSON: conversations of 20 messages, in 20,000 made-up words of Zipf's frequencies. */
export async function* longExport(bytes) {
  let seed = 1;
  const random = () => (seed = (seed * 48271) % 2147483647) / 2147483647;
  const syllable = (digit) => "bdfgklmnprstvz"[digit % 14] + "aeiou"[digit % 5];
  const spell = (rank) => syllable(rank % 70) + (rank >= 70 ? spell(Math.floor(rank / 70)) : "");
  const words = Array.from({ length: 20_000 }, (_, rank) => spell(rank));
  const word = () => words[Math.floor(words.length ** random()) - 1];
  const prose = (length) => Array.from({ length }, (_, n) => word() + (n % 14 === 13 ? "." : "")).join(" ");
  // In a real export, too, much of a message is not its text.
  const fields = { status: "finished_successfully", metadata: { model_slug: "a-model", pad: "A".repeat(600) } };
  for (let n = 0, sent = 0; sent < bytes; n++) {
    const lines = Array.from({ length: 20 }, (_, turn) => prose(turn % 2 ? 280 : 28));
    lines[0] += ` ${markerOf(n)}`;
    const json = Buffer.from((n ? "," : "[") + JSON.stringify(plainChat(`chat-${n}`, lines, fields)));
    sent += json.length;
    yield json;
  }
  yield Buffer.from("]");
}
