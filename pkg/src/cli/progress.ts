// Progress on stderr: one changing line in a terminal, and a line for each tenth in a log.

export class Progress {
  #shown = "";
  #isLineOpen = false;

  readonly report = (what: string, done?: number, total?: number): void => {
    const { isTTY } = process.stderr;
    const step = isTTY ? 1 : 10;
    const line = total ? `${what}: ${step * Math.floor((100 * Math.min(done ?? 0, total)) / total / step)}%` : what;
    if (line === this.#shown) return;
    this.#shown = line;
    this.end();
    this.#isLineOpen = isTTY && Boolean(total);
    process.stderr.write(this.#isLineOpen ? line : `${line}\n`);
  };

  /** Clears the changing line. */
  end(): void {
    if (this.#isLineOpen) process.stderr.write("\r\u001B[K");
    this.#isLineOpen = false;
  }
}
