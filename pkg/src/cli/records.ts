// Records as text: short paragraphs for a person, or lines of tab-separated fields for a program.

import type { Hit, Item } from "../generated/types.js";
import { oneLine } from "./terminal.js";

type Shown = Item & Partial<Pick<Hit, "score" | "passage">>;

/** In characters. */
const EXCERPT = 300;

export function records(items: Shown[], timeZone: string | undefined): string {
  return process.stdout.isTTY ? paragraphs(items, timeZone) : items.map(row).join("\n");
}

/** Swedish writes dates as ISO 8601 does. */
export const clockOf = (timeZone: string | undefined): Intl.DateTimeFormat =>
  new Intl.DateTimeFormat("sv", { timeZone, dateStyle: "short", timeStyle: "short" });

export function paragraphs(items: Shown[], timeZone: string | undefined): string {
  const clock = clockOf(timeZone);
  const paragraph = (item: Shown) => {
    const heading = [
      clock.format(new Date(item.at)),
      item.speaker ?? item.role ?? item.kind,
      item.scope && `scope ${item.scope}`,
      item.ending,
      item.score !== undefined && `score ${item.score.toFixed(2)}`,
      `id ${item.id}`,
    ];
    const fields = heading.filter((field) => typeof field === "string").map(oneLine);
    return `${fields.join(" · ")}\n  ${excerpt(item.passage ?? item.text)}`;
  };
  return items.map(paragraph).join("\n\n");
}

function excerpt(text: string): string {
  const line = oneLine(text);
  return line.length > EXCERPT ? `${line.slice(0, EXCERPT).replace(/\p{Surrogate}$/u, "")}…` : line;
}

function row({ id, at, conversation = "", role, kind, text }: Item): string {
  return [id, at, conversation, role ?? kind, text].map((field) => field.replace(/[\t\n\r]+/g, " ")).join("\t");
}
