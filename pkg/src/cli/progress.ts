// Progress and notes on stderr. A terminal gets one changing line, and a log a line for each tenth of slow work.

import type { Reporter } from "./command.js";
import { harmless, oneLine } from "./terminal.js";

const BAR = 24;
/** A log hears nothing of a command that is over sooner. */
const SLOW_MS = 5000;

export class Progress implements Reporter {
  isQuiet = false;
  readonly #isLive = process.stderr.isTTY && process.env.TERM !== "dumb";
  #shown = "";
  #stage = { what: "", since: 0, from: 0 };

  readonly progress = (what: string, done = 0, total = 0): void => {
    if (this.isQuiet || (!this.#isLive && performance.now() < SLOW_MS)) return;
    const label = harmless(oneLine(what));
    const share = total > 0 ? Math.min(done / total, 1) : undefined;
    const line = this.#isLive ? this.#draw(label, share) : label + tenth(share);
    if (line !== this.#shown) process.stderr.write(this.#isLive ? `\r${line}\u001B[K` : `${line}\n`);
    this.#shown = line;
  };

  readonly note = (text: string): void => {
    if (!this.isQuiet) this.say(text);
  };

  /** Even with --quiet. */
  say(text: string): void {
    this.end();
    process.stderr.write(`${harmless(text)}\n`);
  }

  /** Clears the changing line. */
  end(): void {
    if (this.#isLive && this.#shown) process.stderr.write("\r\u001B[K");
    this.#shown = "";
  }

  /** A line that wrapped could not be drawn over, so it is cut to the terminal's width. */
  #draw(what: string, share: number | undefined): string {
    const room = (process.stderr.columns || 80) - 1;
    if (share === undefined) return `${what}…`.slice(0, room);
    const full = Math.floor(share * BAR);
    const bar = ` ${"█".repeat(full)}${"░".repeat(BAR - full)} ${Math.floor(share * 100)}%${this.#left(what, share)}`;
    return (what.slice(0, Math.max(room - bar.length, 12)) + bar).slice(0, room);
  }

  #left(what: string, share: number): string {
    const now = performance.now();
    if (what !== this.#stage.what) this.#stage = { what, since: now, from: share };
    const { since, from } = this.#stage;
    if (now - since < 2000 || share <= from || share === 1) return "";
    const seconds = Math.ceil((((now - since) / (share - from)) * (1 - share)) / 1000);
    return seconds < 100 ? `, ${seconds} s left` : `, ${Math.round(seconds / 60)} min left`;
  }
}

const tenth = (share: number | undefined) => (share === undefined ? "" : `: ${10 * Math.floor(share * 10)}%`);

/** For work of unknown size. The steps are coarse, because each is a line in a log. */
export const soFar = (what: string, bytes: number) =>
  bytes < 5e6 ? what : `${what}: ${5 * Math.floor(bytes / 5e6)} MB`;
