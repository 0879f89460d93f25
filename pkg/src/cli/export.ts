// purrsist export

import { randomUUID } from "node:crypto";
import { createWriteStream } from "node:fs";
import { open, realpath, rename, rm, stat } from "node:fs/promises";
import { basename, dirname, join, resolve } from "node:path";
import { pipeline } from "node:stream/promises";

import { MemoryError, messageOf } from "../error.js";
import type { Memory } from "../memory.js";
import { command, UsageError } from "./command.js";
import { interruption } from "./interrupt.js";
import { MEMORY, withExisting } from "./open.js";
import { oneOf, refuseWords } from "./parse.js";
import { soFar } from "./progress.js";
import { byteSize, harmless, print } from "./terminal.js";

type Chunks = AsyncIterable<Uint8Array>;

export default command({
  usage: "[--out FILE] [options]",
  about: "Writes the whole memory: as JSON Lines, which `import` restores, or as Markdown to read.",
  examples: ["--out backup.jsonl", "--format markdown | less"],
  options: {
    out: { value: "FILE", short: "o", help: "It appears whole or not at all. Default: stdout" },
    format: { value: "NAME", help: "jsonl or markdown. Default: jsonl, unless FILE ends in .md" },
    encrypt: { help: "Encrypt it with $PURRSIST_KEY, which `import` then needs" },
    ...MEMORY,
  },
  async run({ positionals, values, progress }) {
    refuseWords(positionals);
    const file = values.out === undefined || values.out === "-" ? undefined : resolve(values.out);
    const format =
      oneOf("format", values.format, ["jsonl", "markdown"]) ?? (/\.md$/i.test(file ?? "") ? "markdown" : "jsonl");
    if (!file && values.json && format !== "jsonl") throw new UsageError("Markdown with --json needs --out FILE.");
    if (/\.sqlite(-wal|-shm)?$/.test(file ?? "")) throw new UsageError("--out names a database. Choose another file.");

    return withExisting(values, async (memory) => {
      const chunks = memory.export({ format, encrypt: values.encrypt }) as unknown as Chunks;
      if (!file) {
        const failed = (await toStdout(chunks)) && (await omission(memory));
        return failed ? { json: undefined, text: "", failed } : undefined;
      }
      let bytes = 0;
      async function* counting() {
        for await (const chunk of chunks) {
          yield chunk;
          bytes += chunk.length;
          progress(soFar("Exporting", bytes));
        }
      }
      await toFile(counting(), file).catch((cause: unknown) => {
        if (cause instanceof MemoryError) throw cause;
        const code = (cause as NodeJS.ErrnoException).code === "ENOSPC" ? "storage_full" : "storage_failed";
        const reason = messageOf(cause).replace(/, \w+ '.*/s, "");
        throw new MemoryError(code, `Could not write ${file} (${reason}). Check the path, and the disk.`, { cause });
      });
      return {
        json: { file, format, bytes },
        text: `Wrote ${byteSize(bytes)} to ${file}.`,
        failed: await omission(memory),
      };
    });
  },
});

/** Some damage is found only by reading, so this is asked after the export. */
async function omission(memory: Memory): Promise<string | false> {
  const { errors } = await memory.stats();
  return (
    errors.some(({ code }) => code === "storage_damaged") &&
    "Records are missing from the export, because they are damaged. The rest are intact. Run `purrsist doctor`."
  );
}

/** A pipe gets the exact bytes. Says whether the reader stayed to the end. */
async function toStdout(chunks: Chunks): Promise<boolean> {
  const decoder = new TextDecoder();
  for await (const chunk of chunks) {
    if (!(await print(process.stdout.isTTY ? harmless(decoder.decode(chunk, { stream: true })) : chunk))) return false;
  }
  return true;
}

async function toFile(chunks: Chunks, path: string): Promise<void> {
  // A device or a named pipe is written to, and a link is followed. Neither is replaced.
  const existing = await stat(path).catch(() => undefined);
  if (existing && !existing.isFile()) return pipeline(chunks, createWriteStream(path));
  const file = existing ? await realpath(path) : path;

  const signal = interruption();
  const draft = join(dirname(file), `${basename(file).slice(0, 50)}.${randomUUID().slice(0, 8)}.partial`);
  const handle = await open(draft, "wx", 0o600);
  try {
    for await (const chunk of chunks) {
      await handle.appendFile(chunk);
      signal.throwIfAborted();
    }
    await handle.sync();
    await handle.close();
    await rename(draft, file);
  } finally {
    await handle.close();
    await rm(draft, { force: true });
  }
}
