// The counts of an import so far.

import type { ImportFormat, ImportReport, ImportSkipReason } from "./types.js";

const EXAMPLES = 3;

export class Tally {
  imported = 0;
  skipped = 0;
  readonly #reasons = new Map<string, ImportReport["reasons"][number]>();

  skip(reason: string, examples: string[], count = 1): void {
    const row = this.#reasons.get(reason) ?? { reason: reason as ImportSkipReason, count: 0, examples: [] };
    this.#reasons.set(reason, row);
    this.skipped += count;
    row.count += count;
    for (const example of examples) {
      if (example && row.examples.length < EXAMPLES && !row.examples.includes(example)) row.examples.push(example);
    }
  }

  report(format: ImportFormat, notes: string[]): ImportReport {
    const reasons = [...this.#reasons.values()].toSorted((a, b) => b.count - a.count);
    return { format, imported: this.imported, skipped: this.skipped, reasons, ...(notes.length > 0 && { notes }) };
  }
}
