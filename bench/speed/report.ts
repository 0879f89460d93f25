// Turns results into rows, judges each against its target, and lays them out as Markdown.

import type { Results, Series } from "./results.ts";
import { SHAPES } from "./shapes.ts";
import { quantile, type Ratio, ratio } from "./statistics.ts";

export const RECALL = 0.98;
const [MEDIAN, P95] = [0.5, 0.95];
/** The size at which the targets hold, and the one that growth is measured from. */
const [FULL, TENTH] = [100_000, 10_000];

const NAMES: Record<string, string> = {
  onnxruntime: "onnxruntime-web",
  transformers: "transformers.js",
  orama: "Orama",
  hnswlib: "hnswlib-wasm",
  mem0: "Mem0",
  model: "embedding the query, median",
  smallest: "at 1,000",
};

interface Comparison {
  label: string;
  measure: string;
  ours?: string;
  peer?: string;
  share?: number;
  peerShare?: number;
  bytes?: true;
  /** How many times as fast as the peer we must be. */
  faster?: number;
  /** With a peer, the most times its time that we may take. Without, the most bytes. */
  within?: number;
  /** What the chart calls it, if it shows it. In the note, % stands for the size. */
  chart?: { title: string; note: string };
}

const embedding = SHAPES.flatMap(({ texts, tokens }): Comparison[] => {
  const label = `Embedding ${texts > 1 ? `${texts} × ` : ""}${tokens} tokens`;
  const row = { label, measure: `embed ${texts}x${tokens}`, peer: "onnxruntime" };
  const note = `${tokens} tokens, one thread`;
  if (tokens === 12) return [{ ...row, faster: 2.5, chart: { title: "Embed a question", note } }];
  return [
    { ...row, faster: 1.7, ...(tokens === 200 && { chart: { title: "Embed a passage", note } }) },
    { ...row, label: `${label}, plain SIMD alone`, ours: "plain", faster: 1.5 },
  ];
});

const [SEARCH, OPEN] = [
  { label: "Hybrid search, p95", measure: "search", share: P95 },
  { label: "Open to first result", measure: "open" },
];
const MEMORY = { label: "Peak linear memory", measure: "memory", bytes: true } as const;
const IMPORT_MEMORY = { label: "Peak linear memory while importing", measure: "import memory", bytes: true } as const;
const VECTOR = { label: "Vector search", measure: "vector" };
const ADD = { label: "One durable `add`", measure: "add" };

const COMPARISONS: Comparison[] = [
  ...embedding,
  {
    label: "Model in cache to first vector",
    measure: "first vector",
    peer: "transformers",
    faster: 3,
    chart: { title: "Load the model", note: "from cache to first vector" },
  },
  { label: "Code that a page downloads, gzip", measure: "download", bytes: true, within: 1.2e6 },
  { ...SEARCH, peer: "orama", faster: 20, chart: { title: "Hybrid search, p95", note: "% messages" } },
  { ...SEARCH, peer: "mem0" },
  { ...SEARCH, peer: "model", peerShare: MEDIAN, within: 2 },
  {
    ...VECTOR,
    label: 'Vector search, `storage: "memory"`',
    peer: "hnswlib",
    faster: 1,
    chart: { title: "Vector search", note: "% messages, in memory" },
  },
  { ...VECTOR, label: "Vector search, default storage", ours: "stored", peer: "hnswlib", faster: 1 },
  { label: "Vector search after deleting half", measure: "vector half", peer: "hnswlib", faster: 1 },
  { ...OPEN, peer: "orama", faster: 10, chart: { title: "Open to first result", note: "% messages" } },
  { ...OPEN, peer: "mem0" },
  { ...ADD, peer: "smallest", within: 1.5 },
  { ...ADD, peer: "mem0" },
  { ...MEMORY, within: 120e6 },
  IMPORT_MEMORY,
];

export interface Row {
  label: string;
  chart: Comparison["chart"];
  ours: Side;
  peer?: Side & { name: string };
  /** The peer's time over ours, or ours over the peer's where the target is a bound on that. */
  ratio?: Ratio;
  cells: string[];
  met: boolean | undefined;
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

function side({ values }: Series, share: number, bytes?: boolean): Side {
  const value = quantile(values, share);
  return { value, text: amount(value, bytes) };
}

function annotated(text: string, { recall, detail }: Series): string {
  const notes = [detail, recall !== undefined && `recall ${recall.toFixed(4)}`].filter(Boolean);
  return notes.length > 0 ? `${text} (${notes.join(", ")})` : text;
}

const verdict = (met: boolean | undefined) => (met === undefined ? "" : met ? "met" : "**missed**");
const spread = ({ low, high }: Ratio) => (low === high ? "" : ` (${digits(low)} to ${digits(high)})`);

function rowOf(
  comparison: Comparison,
  find: (contender: string) => Series | undefined,
  judged: boolean,
): Row | undefined {
  const { label, chart, share = MEDIAN, peerShare = share, bytes, faster, within } = comparison;
  const [mine, theirs] = [find(comparison.ours ?? "purrsist"), comparison.peer ? find(comparison.peer) : undefined];
  if (!mine) return undefined;
  const ours = side(mine, share, bytes);
  const row = { label, chart, ours };
  const own = [label, annotated(ours.text, mine)];
  if (!theirs) {
    // A row that only adds a second peer says nothing without it.
    if (comparison.peer && !faster && !within) return undefined;
    const met = judged && bytes && within ? ours.value < within : undefined;
    const target = met === undefined ? "" : `under ${amount(within!, true)}`;
    return { ...row, met, cells: [...own, "", "", target, verdict(met)] };
  }
  const peer = { ...side(theirs, peerShare), name: NAMES[comparison.peer!]! };
  const [a, b] = [
    { values: mine.values, share },
    { values: theirs.values, share: peerShare },
  ];
  const measured = within ? ratio(a, b) : ratio(b, a);
  const fastEnough = within ? measured.value <= within : measured.value >= faster!;
  const met = judged && (faster || within) ? fastEnough && (mine.recall ?? 1) >= RECALL : undefined;
  const target = met === undefined ? "" : within ? `within ${times(within)}` : times(faster!);
  const compared = `${times(measured.value)} ${within ? "the time" : "as fast"}${spread(measured)}`;
  const apart = mine.run === theirs.run ? "" : " †";
  const cells = [...own, annotated(`${peer.name}: ${peer.text}`, theirs), compared + apart, target, verdict(met)];
  return { ...row, peer, ratio: measured, met, cells };
}

export function rowsOf({ series }: Results, host: string, size: number): Row[] {
  return COMPARISONS.flatMap((comparison) => {
    const find = (contender: string) => series[`${host}/${size}/${comparison.measure}/${contender}`];
    return rowOf(comparison, find, size === 0 || size === FULL) ?? [];
  });
}

/** The sizes with results, the largest first. */
export function sizesOf({ series }: Results, host: string): number[] {
  const keys = Object.keys(series).map((key) => key.split("/"));
  const sizes = keys.filter(([name]) => name === host).map(([, size]) => Number(size));
  return [...new Set(sizes)].filter(Boolean).toSorted((a, b) => b - a);
}

function growth({ series }: Results, host: string): string[][] {
  return [SEARCH, VECTOR, OPEN, ADD, MEMORY, IMPORT_MEMORY].flatMap(
    ({ label, measure, share = MEDIAN, bytes }: Comparison) => {
      const [small, large] = [TENTH, FULL].map((size) => series[`${host}/${size}/${measure}/purrsist`]);
      if (!small || !large) return [];
      const grown = ratio({ values: large.values, share }, { values: small.values, share });
      const amounts = [small, large].map((one) => side(one, share, bytes).text);
      return [[label, ...amounts, times(grown.value) + spread(grown), verdict(grown.value <= FULL / TENTH)]];
    },
  );
}

function copies({ series }: Results, host: string, size: number): string[][] {
  const median = { label: "Hybrid search, median", measure: "search" };
  return [OPEN, median, SEARCH, MEMORY, IMPORT_MEMORY].flatMap(
    ({ label, measure, share = MEDIAN, bytes }: Comparison) => {
      const one = series[`${host}/${size}/copies ${measure}/purrsist`];
      return one ? [[label, side(one, share, bytes).text]] : [];
    },
  );
}

function table(title: string, head: string[], rows: string[][]): string[] {
  const lines = [head, head.map(() => "---"), ...rows].map((cells) => `| ${cells.join(" | ")} |`);
  return rows.length > 0 ? [`#### ${title}`, lines.join("\n")] : [];
}

export function report(results: Results): string {
  const blocks = Object.entries(results.setups).flatMap(([host, setup]) => {
    const compared = (title: string, size: number) => {
      const rows = rowsOf(results, host, size).map(({ cells }) => cells);
      const head = ["Measure", "purrsist", "Beside", "Ratio (spread)", "Target", ""];
      const width = size === 0 || size === FULL ? head.length : 4;
      return table(
        title,
        head.slice(0, width),
        rows.map((cells) => cells.slice(0, width)),
      );
    };
    const sizes = sizesOf(results, host);
    const failures = Object.entries(results.parts).filter(([key, end]) => key.startsWith(`${host}/`) && end !== true);
    return [
      `### ${host === "node" ? "Node" : "Chromium"}`,
      setup,
      ...compared("The model and the code", 0),
      ...sizes.flatMap((size) => compared(`${count(size)} messages`, size)),
      ...table(
        "Growth",
        ["Measure", count(TENTH), count(FULL), "Growth (spread)", "At most 10×"],
        growth(results, host),
      ),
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
