// purrsist model: writes a model as files for an app to host.

import { constants, existsSync, statSync } from "node:fs";
import { access, mkdir } from "node:fs/promises";
import { join, resolve } from "node:path";

import { MemoryError, messageOf } from "../error.js";
import { type Choices, convert } from "../model/convert/convert.js";
import { folderSource, hubSource, type Source } from "../model/convert/source.js";
import { writeFile, writeFolder } from "../model/convert/write.js";
import { type Embedder, type LoadOptions, type Script, SCRIPTS } from "../model/embedder.js";
import { MANIFEST } from "../model/layouts.js";
import { MINILM, type ModelFile } from "../model/minilm.js";
import { MULTILINGUAL } from "../model/multilingual.js";
import { defaultModelFolder, loadModel } from "../model/node.js";
import { readLocal } from "../model/on-disk.js";
import { command, UsageError } from "./command.js";

export default command({
  usage: "<multilingual | minilm | OWNER/NAME[@REVISION] | FOLDER> --out DIR",
  about:
    "Fetches a BERT sentence model from Hugging Face, or reads it from a folder, and writes it in a compact form.\n" +
    "Serve DIR and pass `embedder: { url }`, or in Node `embedder: { path }`. HF_ENDPOINT names a mirror.",
  options: {
    out: { value: "DIR", help: "The folder to write" },
    scripts: { value: "LIST", help: `Keep only these, joined by commas: ${SCRIPTS.join(" ")}` },
    "query-prefix": {
      value: "TEXT",
      mayBeEmpty: true,
      help: "Put before a query. Default: the model's own, if any",
    },
    "passage-prefix": {
      value: "TEXT",
      mayBeEmpty: true,
      help: "Put before a passage. Default: the model's own, if any",
    },
    "word-bits": { value: "4|8", help: "Bits for each value of a word. Default: 8, but 4 for a cut of 50 MB or more" },
  },
  async run({ positionals: [name, ...others], values, progress }) {
    if (!name || others.length > 0) throw new UsageError("Name one model, such as multilingual.");
    if (!values.out) throw new UsageError("Say where to write it, with --out DIR.");
    const choices: Choices = {
      scripts: values.scripts === undefined ? undefined : parseScripts(values.scripts),
      wordBits: values["word-bits"] === undefined ? undefined : parseBits(values["word-bits"]),
      queryPrefix: values["query-prefix"],
      passagePrefix: values["passage-prefix"],
    };
    if (name === "minilm" && Object.values(choices).some((choice) => choice !== undefined)) {
      throw new UsageError("minilm is copied as it is. To convert it, name sentence-transformers/all-MiniLM-L6-v2.");
    }
    const options: LoadOptions = {
      onProgress: ({ file, loaded, total }) => total > 1e6 && progress(`Downloading ${file}`, loaded, total),
    };
    const source = name === "minilm" ? undefined : sourceOf(name, options);
    const folder = resolve(values.out);
    await prepare(folder, source ? MINILM.weights : MANIFEST);

    progress(source ? `Converting ${source.name}` : `Copying ${MINILM.repository}`);
    const [model, files] = source ? await write(source, choices, folder) : await copyDefault(folder, options);
    const { id, dimensions, scripts, baseline } = model;
    const bytes = files.reduce((sum, file) => sum + statSync(join(folder, file.name)).size, 0);
    return {
      json: { folder, id, dimensions, scripts, baseline, bytes, files: files.map((file) => file.name) },
      text:
        `Wrote ${id} to ${folder}: ${(bytes / 1e6).toFixed(1)} MB in ${files.length} files.\n` +
        "Serve the folder and pass `embedder: { url }`, or in Node `embedder: { path }`.",
    };
  },
});

function parseScripts(list: string): Script[] {
  const scripts = list.split(",").map((script) => script.trim().toLowerCase()) as Script[];
  const unknown = scripts.find((script) => !SCRIPTS.includes(script));
  if (unknown === undefined) return scripts;
  throw new UsageError(`There is no script ${JSON.stringify(unknown)}. --scripts takes ${SCRIPTS.join(", ")}.`);
}

function parseBits(bits: string): 4 | 8 {
  if (bits !== "4" && bits !== "8") throw new UsageError("--word-bits takes 4 or 8.");
  return Number(bits) as 4 | 8;
}

function sourceOf(name: string, options: LoadOptions): Source {
  if (name === "multilingual") return hubSource(MULTILINGUAL, options);
  if (existsSync(name)) return folderSource(name);
  const [, repository, revision = "main"] = /^(\w[\w.-]*\/\w[\w.-]*)(?:@(\w[\w./-]*))?$/.exec(name) ?? [];
  if (repository) return hubSource({ repository, revision }, options);
  throw new UsageError(`${name} is not multilingual, minilm, a folder, or a name such as intfloat/e5-small-v2.`);
}

/** Fails before the download. `rival` is a file of the other layout, which would hide the new model from some hosts. */
async function prepare(folder: string, rival: ModelFile): Promise<void> {
  if (existsSync(join(folder, rival.name))) {
    throw new UsageError(`${folder} holds another model's ${rival.name}. Remove it, or choose another folder.`);
  }
  await writing(folder, () => mkdir(folder, { recursive: true }).then(() => access(folder, constants.W_OK)));
}

async function write(source: Source, choices: Choices, folder: string): Promise<[Embedder, ModelFile[]]> {
  const converted = await convert(source, choices);
  await writing(folder, () => writeFolder(folder, converted));
  return [converted.embedder, [MANIFEST, ...converted.manifest.shards]];
}

/** In its published layout, which a page reads with no further code, and which keeps the default's id. */
async function copyDefault(folder: string, options: LoadOptions): Promise<[Embedder, ModelFile[]]> {
  const [cached, files] = [await defaultModelFolder(options), [MINILM.vocabulary, MINILM.weights]];
  for (const file of files) await writing(folder, () => writeFile(folder, file, readLocal(cached, file)));
  return [await loadModel({ path: folder }), files];
}

function writing(folder: string, work: () => Promise<void>): Promise<void> {
  return work().catch((cause: unknown) => {
    const message = `Could not write to ${folder}: ${messageOf(cause)}. Free some room, or choose another folder.`;
    throw new MemoryError("storage_failed", message, { cause });
  });
}
