// A run's figures as Markdown, with what a reader needs in order to trust them.

import type { Row } from "./examine.ts";
import { MEASURES } from "./measures.ts";
import { CAUSES, ROOMIER } from "./misses.ts";
import type { Method } from "./options.ts";
import { type Estimate, mean, RESAMPLES } from "./statistics.ts";
import { type Figure, groupBy } from "./summary.ts";

/** Confidence is an f32, whose sums may round differently. */
const SAME_CONFIDENCE = 1e-4;

export function report(rows: Row[], figures: Record<string, Figure>, method: Method, total: number): string {
  const histories = groupBy(rows, "history").size;
  const sections = [
    `# ${method.benchmark}${method.half ? `: ${method.half}, model-labelled` : ""}`,
    rows.length < total ? `**Incomplete: ${rows.length} of ${total} questions.**` : "",
    `Questions: ${rows.length}. Histories: ${histories}. ` +
      (method.embedder === "none" ? "No vectors. " : `Vectors: ${method.embedder}, ${method.vectors}. `) +
      (method.embedSpeakers ? "The baselines embed the speaker's name too. " : "") +
      `In brackets are 95% intervals from ${RESAMPLES} resamples of whole histories` +
      (histories < 20 ? ", which are rough with so few. " : ". ") +
      "Recall leaves out questions with no answer or no labelled evidence.",
    ...Object.values(figures).map(figureSection),
    missesSection(rows, method),
    "## Checks",
    [...contextSizes(rows, method), removalCheck(rows, method), ...llmUse(rows, method)]
      .map((line) => `- ${line}`)
      .join("\n"),
  ];
  return `${sections.filter(Boolean).join("\n\n")}\n`;
}

function table(head: string[], body: (string | number)[][]): string {
  const cells = [head, ...body].map((line) => line.map(String));
  const widths = head.map((_, column) => Math.max(...cells.map((line) => line[column]?.length ?? 0)));
  cells.splice(
    1,
    0,
    widths.map((width) => "-".repeat(width)),
  );
  return cells.map((line) => `| ${line.map((cell, i) => cell.padEnd(widths[i] ?? 0)).join(" | ")} |`).join("\n");
}

function figureSection({ title, share, estimates }: Figure): string {
  const number = (value: number) => (share ? (value * 100).toFixed(1) : value.toFixed(value < 10 ? 3 : 0));
  const cell = ({ value, interval }: Estimate) =>
    number(value) + (interval ? ` (${interval.map(number).join(" to ")})` : "");
  const body = Object.entries(estimates).map(([category, bySystem]) => [
    category,
    bySystem.purrsist?.questions ?? 0,
    ...Object.values(bySystem).map(cell),
  ]);
  const head = ["Category", "Questions", ...Object.keys(estimates.overall ?? {})];
  return `## ${title}${share ? ", %" : ""}\n\n${table(head, body)}`;
}

function missesSection(rows: Row[], { benchmark }: Method): string {
  const body = MEASURES[benchmark].flatMap(({ name }) =>
    [...groupBy(rows, "category")].flatMap(([category, members]) => {
      const misses = members.flatMap((row) => row.misses).filter((miss) => miss.measure === name);
      const counts = Object.keys(CAUSES).map((cause) => misses.filter((miss) => miss.cause === cause).length);
      return misses.length > 0 ? [[name, category, ...counts]] : [];
    }),
  );
  if (body.length === 0) return "";
  return [
    "## Evidence turns that purrsist missed",
    table(["Measure", "Category", ...Object.values(CAUSES)], body),
    `Cut by the budget: a context ${ROOMIER} times as large holds the turn. ` +
      "Stale: older evidence came back and the newest did not, whether or not the newest overrules it.",
  ].join("\n\n");
}

function contextSizes(rows: Row[], { benchmark }: Method): string[] {
  return MEASURES[benchmark].flatMap((what) => {
    const sizes = rows.flatMap((row) => row.tokens[what.name] ?? []);
    if (what.kind !== "context" || sizes.length === 0) return [];
    const over = sizes.filter((size) => size > what.tokens).length;
    return `Contexts for a budget of ${what.tokens} average ${Math.round(mean(sizes))} o200k tokens. Over it: ${over}.`;
  });
}

function removalCheck(rows: Row[], { rebuild }: Method): string {
  if (rebuild) return "Each history was built again without the evidence conversations.";
  const gaps = rows.flatMap(({ removal }) => (removal ? Math.abs(removal.filtered - removal.rebuilt) : []));
  const hidden = "A filter hid the evidence conversations.";
  if (gaps.length === 0) return `${hidden} This run did not check that against removing them.`;
  const sample = `on a sample of ${gaps.length}`;
  const widest = Math.max(...gaps);
  return widest < SAME_CONFIDENCE
    ? `${hidden} Removing them gave the same confidence ${sample}.`
    : `${hidden} **Removing them moved confidence by up to ${widest.toFixed(4)} ${sample}: use --rebuild.**`;
}

function llmUse(rows: Row[], { llm }: Method): string[] {
  if (!llm) return [];
  const tokens = (step: "answering" | "judging") => {
    const sum = (side: "inputTokens" | "outputTokens") =>
      rows.reduce((total, row) => total + (row.answer?.usage[step]?.[side] ?? 0), 0);
    return `${sum("inputTokens")} tokens in, ${sum("outputTokens")} out`;
  };
  const unclear = rows.filter((row) => row.answer?.verdict === "unclear").length;
  return [
    llm.facts && `${llm.model} extracted facts. A fact counts as all of its sources.`,
    `${llm.model} answered from contexts of ${llm.contextTokens} tokens: ${tokens("answering")}.`,
    llm.judge &&
      `${llm.judge} judged, with this project's prompt and not the benchmark's: ${tokens("judging")}. ` +
        `Unclear verdicts, counted as wrong: ${unclear}.`,
  ].filter((line) => typeof line === "string");
}
