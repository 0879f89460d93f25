// Text from the command line, or from stdin when that is `-`.

import { getBOMEncoding } from "../libraries/bytes.js";
import { MemoryError } from "../error.js";
import { UsageError } from "./command.js";

/** Above a message's limit even as UTF-16, so that the engine is the one to judge all but a flood. */
const MAX_BYTES = 4 * 2 ** 20;

export const isStdin = (words: string[]) => words.length === 1 && words[0] === "-";

/** `what` completes "Give …". */
export async function textOf(words: string[], what: string): Promise<string> {
  const text = isStdin(words) ? await readStdin() : words.join(" ");
  if (text.trim()) return text;
  throw new UsageError(isStdin(words) ? `stdin was empty. Give ${what}.` : `Give ${what}, or - to read stdin.`);
}

async function readStdin(): Promise<string> {
  if (process.stdin.isTTY) process.stderr.write("Type the text, and end it with Ctrl-D.\n");
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of process.stdin as AsyncIterable<Buffer>) {
    if ((size += chunk.length) > MAX_BYTES) {
      throw new MemoryError("limit_exceeded", "stdin is over 4 MiB. For a file of chats, use `purrsist import`.");
    }
    chunks.push(chunk);
  }
  const bytes = Buffer.concat(chunks);
  const encoding = getBOMEncoding(bytes) ?? "utf-8";
  try {
    return new TextDecoder(encoding, { fatal: true }).decode(bytes).replaceAll("\r\n", "\n").replace(/\n$/, "");
  } catch (cause) {
    throw new MemoryError("invalid_argument", "stdin is not text. Save it as UTF-8.", { cause });
  }
}
