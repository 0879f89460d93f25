// LangGraph's store. Each item is a fact, so `context`, the tools and the inspector see it too.

import {
  BaseStore,
  type GetOperation,
  getTextAtPath,
  type Item as StoreItem,
  type ListNamespacesOperation,
  type MatchCondition,
  type Operation,
  type OperationResults,
  type PutOperation,
  type SearchOperation,
} from "@langchain/langgraph-checkpoint";
import { fields, invalid, isObject } from "../checks.js";
import { listUpTo } from "../follow.js";
import type { Filter, Item } from "../generated/types.js";
import type { Memory } from "../memory.js";
import { targetOf } from "../tools/tool.js";
import type { TranscriptOptions } from "../transcript.js";

/** What a fact has under `metadata.langgraph`. */
interface Stored {
  namespace: string[];
  key: string;
  value: Record<string, unknown>;
  /** The namespace and each of its prefixes as JSON, for a filter to match. The whole one is the last. */
  within: string[];
  isIndexed: boolean;
  createdAt: string;
  updatedAt: string;
}

const OPERATOR = /^\$(eq|ne|gt|gte|lt|lte|in|nin)$/;

const storedIn = ({ metadata }: Item) => metadata.langgraph as Stored;

export class PurrsistStore extends BaseStore {
  readonly #memory: Memory;
  readonly #scope: string | undefined;
  /** Two puts of one new key must not both add it. */
  #last: Promise<unknown> = Promise.resolve();

  constructor(memory: Memory, options?: TranscriptOptions) {
    super();
    this.#memory = memory;
    this.#scope = targetOf(memory, fields(options, "options", ["scope"]).scope).scope;
  }

  batch<Batch extends Operation[]>(operations: Batch): Promise<OperationResults<Batch>> {
    const results = operations.map(
      (operation) => (this.#last = this.#last.catch(() => {}).then(() => this.#run(operation))),
    );
    return Promise.all(results) as Promise<OperationResults<Batch>>;
  }

  async #run(operation: Operation): Promise<unknown> {
    if ("namespacePrefix" in operation) return this.#search(operation);
    if ("value" in operation) return this.#put(operation);
    if ("key" in operation) return (await this.#find(operation)).map(asItem).at(-1) ?? null;
    return this.#namespaces(operation);
  }

  #view(metadata: Record<string, unknown>) {
    const named = Object.entries(metadata).map(([name, test]) => [`langgraph.${name}`, test]);
    const filter = { kind: "fact", scope: this.#scope ?? { exists: false }, metadata: Object.fromEntries(named) };
    return { scope: this.#scope, filter: filter as Filter };
  }

  /** There are several only if two devices put the key while they were apart. */
  async #find({ namespace, key }: GetOperation): Promise<Item[]> {
    const view = this.#view({ key, within: JSON.stringify(namespace) });
    const { items } = await listUpTo(this.#memory, Infinity, view);
    return items.filter((item) => storedIn(item).namespace.length === namespace.length);
  }

  async #put({ namespace, key, value, index }: PutOperation): Promise<void> {
    const earlier = await this.#find({ namespace, key });
    if (value !== null) {
      const now = new Date().toISOString();
      const within = Array.from({ length: namespace.length + 1 }, (_, n) => JSON.stringify(namespace.slice(0, n)));
      const createdAt = earlier[0] ? storedIn(earlier[0]).createdAt : now;
      const langgraph: Stored = {
        namespace,
        key,
        value,
        within,
        isIndexed: index !== false,
        createdAt,
        updatedAt: now,
      };
      const text = (
        index === false ? [] : (index?.flatMap((path) => getTextAtPath(value, path)) ?? wordsIn(value))
      ).join("\n");
      // Immutable, because an LLM that ended it would take it out of the store.
      await this.#memory.remember(text.trim() || key.trim() || "…", {
        scope: this.#scope,
        immutable: true,
        metadata: { langgraph },
      });
    }
    for (const { id } of earlier) await this.#memory.delete(id);
  }

  async #search({
    namespacePrefix,
    filter = {},
    query,
    limit = 10,
    offset = 0,
  }: SearchOperation): Promise<StoreItem[]> {
    const tests = Object.entries(filter).map(([name, test]) => [`value.${name}`, conditionOf(test)]);
    const metadata = { within: JSON.stringify(namespacePrefix), ...Object.fromEntries(tests) };
    if (limit === 0) return [];
    if (!query)
      return (await listUpTo(this.#memory, offset + limit, this.#view(metadata))).items.slice(offset).map(asItem);
    const view = this.#view({ ...metadata, isIndexed: true });
    const { results } = await this.#memory.search(query, { ...view, limit: offset + limit });
    return results.slice(offset).map((hit) => ({ ...asItem(hit), score: hit.score }));
  }

  async #namespaces({ matchConditions = [], maxDepth, limit, offset }: ListNamespacesOperation): Promise<string[][]> {
    const { items } = await listUpTo(this.#memory, Infinity, this.#view({ within: "[]" }));
    const all = items.map((item) => storedIn(item).namespace);
    const matching = all.filter((namespace) => matchConditions.every((condition) => matches(namespace, condition)));
    const distinct = new Set(matching.map((namespace) => JSON.stringify(namespace.slice(0, maxDepth))));
    const sorted = [...distinct]
      .map((json) => JSON.parse(json) as string[])
      .toSorted((a, b) => a.join(":").localeCompare(b.join(":")));
    return sorted.slice(offset, offset + limit);
  }
}

function asItem(item: Item): StoreItem {
  const { namespace, key, value, createdAt, updatedAt } = storedIn(item);
  return { namespace, key, value, createdAt: new Date(createdAt), updatedAt: new Date(updatedAt) };
}

/** A line for each field, so that `{ city: "Porto" }` reads as "city: Porto". */
function wordsIn(value: Record<string, unknown>): string[] {
  const textOf = (field: unknown) => (typeof field === "string" ? field : JSON.stringify(field));
  return Object.entries(value).flatMap(([name, field]) => (field === undefined ? [] : `${name}: ${textOf(field)}`));
}

function conditionOf(test: unknown): unknown {
  if (!isObject(test)) return test;
  const operator = (name: string) =>
    OPERATOR.exec(name)?.[1] ??
    invalid(`filter has no operator ${JSON.stringify(name)}. For a nested field, write "a.b".`);
  return Object.fromEntries(Object.entries(test).map(([name, operand]) => [operator(name), operand]));
}

function matches(namespace: string[], { matchType, path }: MatchCondition): boolean {
  const start = matchType === "prefix" ? 0 : namespace.length - path.length;
  return path.length <= namespace.length && path.every((label, n) => label === "*" || label === namespace[start + n]);
}
