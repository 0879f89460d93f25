// Turns results into rows, and lays them out as Markdown.

import type { CorpusName } from "./corpus.ts";
import { nameIn, type Results, type Series } from "./results.ts";
import { SHAPES } from "./shapes.ts";
import { MEDIAN, P95, paired, quantile, type Ratio, ratio } from "./statistics.ts";

/** The sizes between which growth is measured. */
const [FULL, TENTH] = [100_000, 10_000];

const NAMES: Record<string, string> = {
  onnxruntime: "onnxruntime-web",
  transformers: "transformers.js",
  orama: "Orama",
  "orama in worker": "Orama",
  hnswlib: "hnswlib-wasm",
  "hnswlib in worker": "hnswlib-wasm",
  mem0: "Mem0",
  model: "embedding the query",
  smallest: "at 1,000",
};

interface Comparison {
  label: string;
  measure: string;
  ours?: string;
  peer?: string;
  share?: number;
  bytes?: true;
  /** The other side is no rival but a time of our own, so the ratio is ours over it. */
  yardstick?: true;
  /** The row only puts another peer beside a time that an earlier row has, so it says nothing without that peer. */
  repeats?: true;
  /** What the chart calls it, if it shows it. In the note, % stands for the size. */
  chart?: { title: string; note: string };
}

const CHARTED_TOKENS: Record<number, string> = { 12: "Embed a question", 200: "Embed a passage" };

const embedding = SHAPES.flatMap(({ texts, tokens }): Comparison[] => {
  const label = `Embedding ${texts > 1 ? `${texts} × ` : ""}${tokens} tokens`;
  const row = { label, measure: `embed ${texts}x${tokens}`, peer: "onnxruntime" };
  const title = CHARTED_TOKENS[tokens];
  return [
    { ...row, ...(title && { chart: { title, note: `${tokens} tokens, one thread` } }) },
    { ...row, label: `${label}, plain SIMD alone`, ours: "plain" },
  ];
});

const SEARCH = { label: "Hybrid search", measure: "search" };
const SLOW_SEARCH = { label: "Hybrid search, p95", measure: "search", share: P95 };
const OPEN = { label: "Open to first result", measure: "open" };
const MEMORY = { label: "Peak linear memory", measure: "memory", bytes: true } as const;
const IMPORT_MEMORY = { label: "Peak linear memory while importing", measure: "import memory", bytes: true } as const;
const VECTOR = { label: "Vector search", measure: "vector", peer: "hnswlib" };
const ADD = { label: "One durable `add`", measure: "add" };

const COMPARISONS: Comparison[] = [
  ...embedding,
  {
    label: "Model in cache to first vector",
    measure: "first vector",
    peer: "transformers",
    chart: { title: "Load the model", note: "from cache to first vector" },
  },
  { label: "Code that a page downloads, gzip", measure: "download", bytes: true },
  { ...SEARCH, peer: "orama" },
  { ...SEARCH, label: "Hybrid search, both in a worker", peer: "orama in worker", repeats: true },
  { ...SEARCH, peer: "mem0", repeats: true },
  { ...SEARCH, peer: "model", repeats: true, yardstick: true },
  { ...SLOW_SEARCH, peer: "orama", chart: { title: "Hybrid search, p95", note: "% messages" } },
  { ...SLOW_SEARCH, label: "Hybrid search, p95, large cache", ours: "cached", peer: "orama" },
  {
    ...VECTOR,
    label: 'Vector search, `storage: "memory"`',
    chart: { title: "Vector search", note: "% messages, in memory" },
  },
  { ...VECTOR, label: "The same, both in a worker", peer: "hnswlib in worker", repeats: true },
  { ...VECTOR, label: 'Vector search, `storage: "memory"`, `vectorIndex: "hnsw"`', ours: "hnsw" },
  { ...VECTOR, label: "Vector search, default storage", ours: "stored" },
  { ...VECTOR, label: "Vector search, default storage, large cache", ours: "cached" },
  { ...VECTOR, label: "Vector search after deleting half", measure: "vector half" },
  { ...OPEN, peer: "orama", chart: { title: "Open to first result", note: "% messages" } },
  { ...OPEN, peer: "mem0", repeats: true },
  { ...ADD, peer: "smallest", yardstick: true },
  { ...ADD, peer: "mem0", repeats: true },
  MEMORY,
  IMPORT_MEMORY,
];

export interface Row {
  chart: Comparison["chart"];
  ours: Side;
  peer?: Side & { name: string };
  /** The peer's time over ours, or ours over a yardstick's. */
  ratio?: Ratio;
  cells: string[];
}

interface Side {
  value: number;
  text: string;
}

const digits = (value: number) => value.toLocaleString("en", { maximumSignificantDigits: 3 });
export const times = (value: number) => `${digits(value)}×`;
export const count = (value: number) => value.toLocaleString("en");

function amount(value: number, bytes = false): string {
  if (bytes) return value < 1e6 ? `${digits(value / 1e3)} KB` : `${digits(value / 1e6)} MB`;
  return value < 1000 ? `${digits(value)} ms` : `${digits(value / 1000)} s`;
}

function side(values: number[], share: number, bytes?: boolean): Side {
  const value = quantile(values, share);
  return { value, text: amount(value, bytes) };
}

function annotated(text: string, { recall, detail }: Series): string {
  const notes = [detail, recall !== undefined && `recall ${recall.toFixed(4)}`].filter(Boolean);
  return notes.length > 0 ? `${text} (${notes.join(", ")})` : text;
}

const spread = ({ low, high }: Ratio) => (low === high ? "" : ` (${digits(low)} to ${digits(high)})`);

function rowOf(comparison: Comparison, find: (contender: string) => Series | undefined): Row | undefined {
  const { label, chart, share = MEDIAN, bytes, yardstick, repeats } = comparison;
  const [mine, theirs] = [find(comparison.ours ?? "purrsist"), comparison.peer ? find(comparison.peer) : undefined];
  if (!mine || (repeats && !theirs)) return undefined;
  if (!theirs) {
    const ours = side(mine.values, share, bytes);
    return { chart, ours, cells: [label, annotated(ours.text, mine), "", ""] };
  }
  // Both times are of the questions that both sides were asked.
  const pairs = paired(mine, theirs);
  const [ours, peer] = ([0, 1] as const).map((at) =>
    side(
      pairs.map((pair) => pair[at]),
      share,
    ),
  ) as [Side, Side];
  const name = NAMES[comparison.peer!]!;
  const measured = ratio(yardstick ? pairs : paired(theirs, mine), share);
  const compared = `${times(measured.value)} ${yardstick ? "the time" : "as fast"}${spread(measured)}`;
  const apart = mine.run === theirs.run ? "" : " †";
  const cells = [label, annotated(ours.text, mine), annotated(`${name}: ${peer.text}`, theirs), compared + apart];
  return { chart, ours, peer: { ...peer, name }, ratio: measured, cells };
}

export function rowsOf({ series }: Results, host: string, size: number, corpus?: CorpusName): Row[] {
  return COMPARISONS.flatMap((comparison) => {
    const find = (contender: string) => series[`${host}/${size}/${nameIn(corpus, comparison.measure)}/${contender}`];
    return rowOf(comparison, find) ?? [];
  });
}

/** The sizes with results, the largest first. */
export function sizesOf({ series }: Results, host: string): number[] {
  const keys = Object.keys(series).map((key) => key.split("/"));
  const sizes = keys.filter(([name]) => name === host).map(([, size]) => Number(size));
  return [...new Set(sizes)].filter(Boolean).toSorted((a, b) => b - a);
}

function growth({ series }: Results, host: string): string[][] {
  return [SLOW_SEARCH, VECTOR, OPEN, ADD, MEMORY, IMPORT_MEMORY].flatMap(
    ({ label, measure, share = MEDIAN, bytes }: Comparison) => {
      const [small, large] = [TENTH, FULL].map((size) => series[`${host}/${size}/${measure}/purrsist`]);
      if (!small || !large) return [];
      const grown = ratio(paired(large, small), share);
      const amounts = [small, large].map((one) => side(one.values, share, bytes).text);
      return [[label, ...amounts, times(grown.value) + spread(grown)]];
    },
  );
}

function copies({ series }: Results, host: string, size: number): string[][] {
  return [OPEN, SEARCH, SLOW_SEARCH, MEMORY, IMPORT_MEMORY].flatMap(
    ({ label, measure, share = MEDIAN, bytes }: Comparison) => {
      const one = series[`${host}/${size}/copies ${measure}/purrsist`];
      return one ? [[label, side(one.values, share, bytes).text]] : [];
    },
  );
}

function table(title: string, head: string[], rows: string[][]): string[] {
  const lines = [head, head.map(() => "---"), ...rows].map((cells) => `| ${cells.join(" | ")} |`);
  return rows.length > 0 ? [`#### ${title}`, lines.join("\n")] : [];
}

export function report(results: Results): string {
  const blocks = Object.entries(results.setups).flatMap(([host, setup]) => {
    const compared = (title: string, size: number, corpus?: CorpusName) => {
      const rows = rowsOf(results, host, size, corpus).map(({ cells }) => cells);
      return table(title, ["Measure", "purrsist", "Beside", "Ratio (spread)"], rows);
    };
    const sizes = sizesOf(results, host);
    const failures = Object.entries(results.parts).filter(([key, end]) => key.startsWith(`${host}/`) && end !== true);
    return [
      `### ${host === "node" ? "Node" : "Chromium"}`,
      setup,
      ...compared("The model and the code", 0),
      ...sizes.flatMap((size) => compared(`${count(size)} messages`, size)),
      ...sizes.flatMap((size) => compared(`${count(size)} whole messages`, size, "whole")),
      ...table("Growth", ["Measure", count(TENTH), count(FULL), "Growth (spread)"], growth(results, host)),
      ...sizes.flatMap((size) =>
        table(`${count(size * 10)} messages, as ten copies`, ["Measure", "purrsist"], copies(results, host, size)),
      ),
      ...failures.map(([key, cause]) => `\`${key}\` failed: ${cause}`),
    ];
  });
  if (blocks.some((block) => block.includes("†"))) blocks.push("† The two sides are from different runs.");
  return blocks.join("\n\n");
}

/** Replaces what stands between the two marks in a document. */
export function fillRegion(document: string, content: string): string {
  const region = /(<!-- results -->)[^]*(<!-- \/results -->)/;
  if (!region.test(document)) throw new Error("The document has no <!-- results --> region.");
  return document.replace(region, (_, start, end) => `${start}\n\n${content}\n\n${end}`);
}
