// Telling a dead worker from a busy one. Browsers have no event for a worker's end.
//
// A worker holds a Web Lock during each call, and the browser takes a dead worker's locks away. It holds none
// between calls, because a lock keeps a page out of the back-forward cache.

/** Seconds of silence, with no lock held, after which a worker is dead. Background work blocks it for far less. */
const SILENCE = 10;
/** The same where there are no locks, so that a long call cannot be told from an end. */
const SILENCE_WITHOUT_LOCKS = 120;

/** The worker's side. The lock is asked for first, because the call may block the thread at once. */
export function alive<Result>(lock: string, work: () => Promise<Result>): Promise<Result> {
  navigator.locks?.request(lock, { mode: "shared" }, () => call).catch(() => {});
  const call = work();
  return call;
}

interface Watched {
  /** Whether a call waits for its answer. */
  readonly waiting: boolean;
  call(method: "ping"): Promise<unknown>;
}

/** The page's side. Returns the function to call with each request. */
export function watchdog(channel: Watched, lock: string, died: () => void): () => void {
  let timer: ReturnType<typeof setInterval> | undefined;
  let silent = 0;
  const check = async () => {
    if (!channel.waiting) return void (timer = void clearInterval(timer));
    if (silent++ === 0) {
      channel.call("ping").then(
        () => (silent = 0),
        () => {},
      );
    }
    if (silent <= SILENCE) return;
    const locks = await navigator.locks?.query().catch(() => {});
    // The count starts again, because a lock may go a moment before the answer comes.
    if (locks?.held?.some(({ name }) => name === lock)) silent &&= 1;
    if (!channel.waiting || silent <= (locks ? SILENCE : SILENCE_WITHOUT_LOCKS)) return;
    died();
  };
  return () => void (timer ??= setInterval(() => void check(), 1000));
}
