// Progress on stderr: one line that is rewritten in a terminal, a line now and then in a log.

export function progress(total: number, resumed: number): { advance(): void; end(): void } {
  const { stderr } = process;
  const started = performance.now();
  let [done, shown] = [resumed, started];
  const show = () => {
    shown = performance.now();
    const seconds = (shown - started) / 1000;
    const left = done > resumed && done < total ? (seconds / (done - resumed)) * (total - done) : 0;
    const line = `${done} of ${total} questions, ${Math.round(seconds)} s${left ? `, about ${Math.ceil(left)} s left` : ""}`;
    stderr.write(stderr.isTTY ? `\r\x1b[K${line}` : `${line}\n`);
  };
  if (resumed > 0) stderr.write(`Resuming with ${resumed} of ${total} questions done.\n`);
  else show();
  return {
    advance() {
      done++;
      if (performance.now() - shown > (stderr.isTTY ? 200 : 10_000)) show();
    },
    end() {
      show();
      if (stderr.isTTY) stderr.write("\n");
    },
  };
}
