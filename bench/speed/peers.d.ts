// As much of the heavy peers' types as the benchmark uses, so that the repository checks without them installed.

declare module "hnswlib-wasm" {
  export interface Graph {
    initIndex(capacity: number, links: number, efConstruction: number, seed: number): void;
    readIndex(file: string, capacity: number): unknown;
    writeIndex(file: string): unknown;
    addPoint(vector: Float32Array, label: number, replaceDeleted: boolean): void;
    markDeleteItems(labels: number[]): void;
    getCurrentCount(): number;
    setEfSearch(ef: number): void;
    searchKnn(vector: Float32Array, count: number, filter: undefined): { neighbors: number[] };
  }
  export function loadHnswlib(): Promise<{
    HierarchicalNSW: new (space: "ip", dimensions: number, autoSaveFile: string) => Graph;
    /** Added by bundle.ts. */
    files: { readFile(path: string): Uint8Array; writeFile(path: string, bytes: Uint8Array): void };
  }>;
}

declare module "@orama/plugin-data-persistence" {
  export function persist(database: unknown, format: string): Promise<unknown>;
  export function restore<Database>(format: string, saved: unknown): Promise<Database>;
}

declare module "mem0ai/oss" {
  export class Memory {
    constructor(config: object);
    add(messages: { role: string; content: string }[], options: object): Promise<{ results: { id: string }[] }>;
    search(query: string, options: object): Promise<{ results: unknown[] }>;
    delete(id: string): Promise<unknown>;
  }
}

declare module "@huggingface/transformers" {
  export const env: { backends: { onnx: { wasm: object } } };
  export function pipeline(
    task: "feature-extraction",
    model: string,
    options: object,
  ): Promise<(text: string, options: object) => Promise<{ data: Float32Array }>>;
}
