// purrsist import

import { createReadStream, openAsBlob } from "node:fs";
import { access, constants, stat } from "node:fs/promises";

import { MemoryError, messageOf } from "../error.js";
import { store, WRITING } from "./background.js";
import { command, UsageError } from "./command.js";
import { interruption } from "./interrupt.js";
import { MEMORY } from "./open.js";
import { oneOf, present } from "./parse.js";
import { soFar } from "./progress.js";
import { counted, oneLine } from "./terminal.js";

const FORMATS = [
  "chatgpt",
  "claude",
  "gemini",
  "open-webui",
  "sillytavern",
  "claude-code",
  "codex",
  "messages",
  "mem0",
  "kindle",
  "purrsist",
] as const;

export default command({
  usage: "<FILE | -> [options]",
  about:
    "Reads an export of ChatGPT, Claude, Gemini, Open WebUI, SillyTavern, Mem0 or purrsist, the logs of Claude Code\n" +
    "or Codex, OpenAI-style messages, or Kindle's clippings. Then waits for the vectors.\n" +
    "Ctrl-C keeps what is done, and the same command finishes the job.",
  examples: ["chatgpt-export.zip", '"My Clippings.txt" --no-wait'],
  options: {
    format: { value: "NAME", help: "Such as chatgpt or kindle. Default: by the content" },
    scope: { value: "NAME", help: "Put the records in this scope" },
    "from-user": { value: "ID", help: "Whose records to take from a file with several users" },
    infer: { help: "Let an LLM extract facts from the messages, now or later" },
    "no-infer": { help: "Keep the messages from the LLM for good" },
    ...WRITING,
    ...MEMORY,
  },
  async run(call) {
    const { positionals, values, progress } = call;
    const [file, ...others] = positionals;
    if (!file || others.length > 0) throw new UsageError("Name one file, or - to read stdin.");
    if (values.infer && values["no-infer"]) throw new UsageError("Give --infer or --no-infer, not both.");
    const options = present({
      format: oneOf("format", values.format, FORMATS),
      scope: values.scope,
      fromUser: values["from-user"],
      infer: values["no-infer"] ? false : values.infer,
    });
    const source = await sourceOf(file);
    const [report, afterwards] = await store(call, (memory) =>
      memory.import(source, {
        ...options,
        signal: interruption(),
        onProgress: ({ done, total }) =>
          total ? progress("Importing", done, total) : progress(soFar("Importing", done)),
      }),
    );
    const { format, imported, skipped, reasons, notes: leftOut = [] } = report;
    const lines = reasons.map(({ reason, count, examples: [example] }) => {
      const why = `  ${count.toLocaleString("en")} ${reason.replaceAll("_", " ")}`;
      return example ? `${why}, such as ${oneLine(example)}` : why;
    });
    const rest = skipped > 0 ? `, and skipped ${skipped.toLocaleString("en")}:` : ".";
    const text = [
      `Imported ${counted(imported, "record")} (${format})${rest}`,
      ...lines,
      ...leftOut.map((note) => oneLine(note)),
    ].join("\n");
    const isLlmIdle = values["llm-model"] && options.infer === undefined && format !== "purrsist";
    const notes = isLlmIdle ? ["Without --infer, the LLM sees these messages only after `purrsist extract`."] : [];
    return { json: report, text, notes, afterwards };
  },
});

/** A file on disk is a Blob, which has a size and can be read out of order. */
async function sourceOf(file: string): Promise<Blob | AsyncIterable<Uint8Array>> {
  if (file === "-") {
    if (process.stdin.isTTY) throw new UsageError("stdin is a terminal. Pipe an export in, or name its file.");
    return process.stdin;
  }
  const found = await access(file, constants.R_OK)
    .then(() => stat(file))
    .catch((cause: NodeJS.ErrnoException) => {
      if (cause.code === "ENOENT") throw new MemoryError("not_found", `There is no file ${file}. Check the path.`);
      throw new MemoryError("storage_failed", `Cannot read ${file} (${messageOf(cause)}).`, { cause });
    });
  if (found.isDirectory())
    throw new UsageError(
      `${file} is a folder. Name the zip, or the conversations.json in it. For logs, zip the folder.`,
    );
  return found.isFile() ? ((await openAsBlob(file)) as Blob) : createReadStream(file);
}
