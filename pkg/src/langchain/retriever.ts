// `search`, as LangChain's retriever.

import { Document } from "@langchain/core/documents";
import { BaseRetriever } from "@langchain/core/retrievers";
import type { SearchOptions } from "../generated/types.js";
import type { Memory } from "../memory.js";

/** Each document is a record's text. Its `metadata` has the record's other fields. */
export class PurrsistRetriever extends BaseRetriever {
  lc_namespace = ["purrsist", "retriever"];
  readonly #memory: Memory;
  readonly #options: SearchOptions | undefined;

  constructor(memory: Memory, options?: SearchOptions) {
    super();
    [this.#memory, this.#options] = [memory, options];
  }

  override async _getRelevantDocuments(query: string): Promise<Document[]> {
    const { results } = await this.#memory.search(query, this.#options);
    return results.map(
      ({ id, text, passage, ...metadata }) => new Document({ id, pageContent: passage ?? text, metadata }),
    );
  }
}
