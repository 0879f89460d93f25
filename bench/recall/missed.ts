// Lists each question whose evidence was missed, with the words of what was missed.

import type { History } from "./datasets/index.ts";
import type { Row } from "./examine.ts";

const EXCERPT = 200;

export function listMissed(rows: Row[], histories: History[], measure: string): string {
  const lines = histories.flatMap(({ id: history, conversations }) => {
    const said = new Map(conversations.flatMap(({ at, messages }) => messages.map((m) => [m.id, { ...m, at }])));
    return rows.flatMap((row) => {
      const misses = row.history === history ? row.misses.filter((miss) => miss.measure === measure) : [];
      if (misses.length === 0) return [];
      const details = misses.map(({ message, rank }) => {
        const { at, role, content } = said.get(message)!;
        const excerpt = [...content.replace(/\s+/g, " ")].slice(0, EXCERPT).join("");
        return `  - ${rank ? `Rank ${rank}` : "Not found"}, ${at.slice(0, 10)}, ${role}: ${excerpt}`;
      });
      return [`- ${row.id} (${row.category}): ${row.question}`, ...details];
    });
  });
  return `## Missed in ${measure}\n\n${lines.join("\n") || "Nothing."}\n`;
}
