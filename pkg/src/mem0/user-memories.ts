// Mem0's operations, done on one user's `Memory` in whichever host it lives.

import { MemoryError } from "../error.js";
import type { RecordChanges, Filter, Item } from "../generated/types.js";
import type { Memory } from "../memory.js";
import { publicId } from "./ids.js";
import { type Mem0Record, toHistory, toRecord, withOnly } from "./records.js";
import { type AddRequest, checkWhole, type ListRequest, MAX_RESULTS, type SearchRequest } from "./requests.js";

/** The same for an id that is malformed, unknown or another user's, so that none can be told from the others. */
export function notFound(given: unknown): never {
  throw new MemoryError("not_found", `No memory has the id ${JSON.stringify(given ?? null).slice(0, 200)}.`);
}

/** Ids are the records' own going in, and public ones coming out. */
export class UserMemories {
  readonly #memory: Memory;
  readonly #user: string;

  constructor(memory: Memory, user: string) {
    this.#memory = memory;
    this.#user = user;
  }

  /** One result for each message. Facts come later, in the background. */
  async add({ messages, options }: AddRequest): Promise<object[]> {
    const { ids } = await this.#memory.add(messages, options);
    const stored = await this.#find(ids);
    return ids.flatMap((id) => {
      const item = stored.get(id);
      return item ? { ...toRecord(this.#user, item), event: "ADD", data: { memory: item.text } } : [];
    });
  }

  async search({ query, options, threshold, only }: SearchRequest): Promise<Mem0Record[]> {
    const { results } = await this.#memory.search(query, options);
    return results.filter(({ score }) => score >= threshold).map((hit) => withOnly(toRecord(this.#user, hit), only));
  }

  /** The newest first. */
  async page({ options, only, page, size }: ListRequest): Promise<{ count: number; results: Mem0Record[] }> {
    const paging = { order: "desc", offset: (page - 1) * size, limit: size } as const;
    const { items, total = 0 } = await this.#memory.list({ ...options, ...paging });
    return { count: total, results: items.map((item) => withOnly(toRecord(this.#user, item), only)) };
  }

  async all(request: ListRequest): Promise<Mem0Record[]> {
    const { count, results } = await this.page({ ...request, page: 1, size: MAX_RESULTS });
    checkWhole(count, "memories");
    return results;
  }

  async get(id: string): Promise<Mem0Record> {
    return toRecord(this.#user, await this.#required(id), await this.#memory.history(id));
  }

  async history(id: string): Promise<object[]> {
    return toHistory(this.#user, await this.#required(id), await this.#memory.history(id));
  }

  /** Fails unless every one of them is stored. */
  async require(ids: string[]): Promise<void> {
    const stored = await this.#find(ids);
    const missing = ids.find((id) => !stored.has(id));
    if (missing !== undefined) notFound(publicId({ user: this.#user, id: missing }));
  }

  async update(id: string, changes: RecordChanges): Promise<void> {
    await this.#memory.update(id, changes);
  }

  /** Facts go first: forgetting one together with some of its messages would leave it standing on the rest. */
  async delete(ids: string[]): Promise<void> {
    await this.#memory.forget({ id: ids, kind: "fact" });
    await this.#memory.forget({ id: ids });
  }

  async deleteAll(filter: Filter | undefined): Promise<void> {
    await (filter ? this.#memory.forget(filter) : this.#memory.clear());
  }

  async #required(id: string): Promise<Item> {
    return (await this.#find([id])).get(id) ?? notFound(publicId({ user: this.#user, id }));
  }

  async #find(ids: string[]): Promise<Map<string, Item>> {
    if (ids.length === 0) return new Map();
    const { items } = await this.#memory.list({ filter: { id: ids }, allScopes: true, ended: true, limit: ids.length });
    return new Map(items.map((item) => [item.id, item]));
  }
}
