// purrsist forget

import { createInterface } from "node:readline";

import { MemoryError } from "../error.js";
import type { Erased, Filter, Item } from "../generated/types.js";
import type { Memory } from "../memory.js";
import { command, UsageError } from "./command.js";
import { FILTER, filterOf, KINDS, kindsOf } from "./filters.js";
import { isStdin, textOf } from "./input.js";
import { locate, MEMORY, withExisting, withScratch } from "./open.js";
import { paragraphs } from "./records.js";
import { counted, harmless } from "./terminal.js";

const PREVIEW = 5;

/** What is to go. `items` are the first few. */
interface Choice {
  total: number;
  items: Item[];
  erase(): Promise<Erased>;
}

export default command({
  usage: "<ID... | - | filter options> [options]",
  about:
    "Erases records for good, with their history and all that was derived from them. It shows them and asks first.\n" +
    "A filter reaches every scope and kind. With -, the ids are the lines of stdin.",
  examples: ["--conversation chat-12", "--before 2024-01-01 --dry-run"],
  options: {
    yes: { short: "y", help: "Do not ask" },
    "dry-run": { help: "Show what matches, and erase nothing" },
    sources: { help: "With the id of a fact, erase its messages too" },
    ...FILTER,
    scope: { value: "NAME", multiple: true, help: "Only this scope" },
    ...MEMORY,
  },
  async run({ positionals, values }) {
    const filter = filterOf(values, { kind: kindsOf(values), scope: values.scope });
    if (!filter && positionals.length === 0) {
      throw new UsageError("Say what to forget: some ids, or a filter such as --conversation ID.");
    }
    if (filter && positionals.length > 0) throw new UsageError("Give ids or a filter, not both.");
    if (filter && values.sources) throw new UsageError("--sources goes with ids, not with a filter.");
    // A read accepts the empty parts that `forget` refuses, so the preview alone would not catch them.
    if (filter) await withScratch(values, (memory) => memory.forget(filter));
    const asks = !values.yes && !values["dry-run"];
    if (asks && (isStdin(positionals) || !process.stdin.isTTY || !process.stderr.isTTY)) {
      throw new UsageError("Erasing is final, and there is no terminal to ask. Add --yes, or look with --dry-run.");
    }
    const ids = isStdin(positionals)
      ? (await textOf(positionals, "some ids")).split("\n").filter(Boolean)
      : positionals;

    return withExisting(values, async (memory) => {
      const { total, items, erase } = await (filter ? byFilter(memory, filter) : byIds(memory, ids, values.sources));
      const rest = total > items.length ? `\n\n… and ${(total - items.length).toLocaleString("en")} more.` : "";
      const preview = total > 0 ? `${paragraphs(items, values["time-zone"])}${rest}\n\n` : "";
      const what = `${counted(total, "record")} of the user ${JSON.stringify(locate(values).user)}`;
      if (values["dry-run"]) return { json: { total, items }, text: `${preview}This would erase ${what}.` };
      if (asks && total === 0) return { json: { messages: 0, facts: 0 }, text: "Nothing matches." };
      if (asks) await confirm(`${preview}Erase ${what} for good?`);
      const erased = await erase();
      const passages = erased.documents ? `, ${counted(erased.documents, "passage")}` : "";
      const text = `Erased ${counted(erased.messages, "message")}${passages} and ${counted(erased.facts, "fact")}.`;
      return { json: erased, text };
    });
  },
});

async function byFilter(memory: Memory, filter: Filter): Promise<Choice> {
  const everything = { kinds: [...KINDS], allScopes: true, ended: true };
  const { items, total } = await memory.list({ filter, ...everything, offset: 0, limit: PREVIEW });
  return { total: total!, items, erase: () => memory.forget(filter) };
}

/** A mistyped id is an error, lest someone believe that its record is gone. */
async function byIds(memory: Memory, ids: string[], withSources = false): Promise<Choice> {
  const chosen = new Map<string, Item>();
  for (const id of ids) {
    const item = await memory.get(id);
    if (!item) throw new MemoryError("not_found", `No record has the id ${JSON.stringify(id)}. Nothing was erased.`);
    chosen.set(id, item);
    for (const source of (withSources && item.sources) || []) {
      const message = await memory.get(source);
      if (message) chosen.set(source, message);
    }
  }
  async function erase(): Promise<Erased> {
    const sum: Erased = { messages: 0, facts: 0 };
    // Facts go first: one that went with its message would leave no tombstone, and could be extracted again.
    const factsFirst = [...chosen.values()].toSorted((a, b) => Number(b.kind === "fact") - Number(a.kind === "fact"));
    for (const { id } of factsFirst) {
      const { messages, facts, documents } = await memory.delete(id);
      sum.messages += messages;
      sum.facts += facts;
      if (documents) sum.documents = (sum.documents ?? 0) + documents;
    }
    return sum;
  }
  return { total: chosen.size, items: [...chosen.values()].slice(0, PREVIEW), erase };
}

async function confirm(question: string): Promise<void> {
  process.stderr.write(`${harmless(question)} [y/N] `);
  const lines = createInterface({ input: process.stdin, terminal: false });
  const { value = "" } = await lines[Symbol.asyncIterator]().next();
  lines.close();
  if (!/^y(es)?$/i.test(value.trim())) throw new MemoryError("cancelled", "Nothing was erased.");
}
