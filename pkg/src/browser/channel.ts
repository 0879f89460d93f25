// Calls in both directions between a worker and whoever started it.
//
// Not comlink: a worker cannot resolve a bare import, so a dependency here would need a bundler.

import { MemoryError, toMemoryError } from "../error.js";
import type { PlainError } from "../error.js";
import type { Settings, StorageSetting } from "../options.js";
import type { App } from "../host/app.js";

/** What the page asks of the worker. `app` numbers the app that the page has lent, and its memory. */
export interface WorkerCalls {
  ping(): Promise<void>;
  open(app: number, settings: Settings): Promise<void>;
  call(app: number, op: string, args: string): Promise<string>;
  close(app: number): Promise<void>;
  listUsers(app: number, storage: StorageSetting): Promise<string[]>;
  deleteUser(app: number, user: string, storage: StorageSetting): Promise<void>;
}

/** What the worker asks of the page. */
export interface PageCalls {
  /** `lock` is the one that the worker holds during calls. */
  ready(lock: string): Promise<void>;
  app(app: number, method: keyof App, argument: unknown): Promise<unknown>;
}

type Calls<Of> = Record<keyof Of, (...args: never[]) => Promise<unknown>>;

type Message =
  { id: number; method: string; args: unknown[] } | { id: number; result: unknown } | { id: number; error: PlainError };

export interface Port {
  postMessage(message: Message): void;
  addEventListener(type: "message", listener: (event: MessageEvent<Message>) => void): void;
}

export class Channel<Theirs extends Calls<Theirs>, Ours extends Calls<Ours>> {
  readonly #port: Port;
  readonly #ours: Ours;
  readonly #pending = new Map<number, { resolve(result: never): void; reject: (error: MemoryError) => void }>();
  #lastId = 0;
  #ended: MemoryError | undefined;
  onCall: (() => void) | undefined;

  constructor(port: Port, ours: Ours) {
    this.#port = port;
    this.#ours = ours;
    port.addEventListener("message", ({ data }) => void this.#receive(data));
  }

  get waiting(): boolean {
    return this.#pending.size > 0;
  }

  call<Method extends keyof Theirs & string>(method: Method, ...args: Parameters<Theirs[Method]>) {
    return new Promise<Awaited<ReturnType<Theirs[Method]>>>((resolve, reject) => {
      if (this.#ended) throw this.#ended;
      const id = ++this.#lastId;
      this.#port.postMessage({ id, method, args });
      this.#pending.set(id, { resolve, reject });
      this.onCall?.();
    });
  }

  /** Fails the calls that wait, and all later ones. */
  end(error: MemoryError): void {
    this.#ended = error;
    for (const { reject } of this.#pending.values()) reject(error);
    this.#pending.clear();
  }

  async #receive(message: Message): Promise<void> {
    const { id } = message;
    if ("method" in message) {
      try {
        const result = await this.#ours[message.method as keyof Ours](...(message.args as never[]));
        this.#port.postMessage({ id, result });
      } catch (thrown) {
        const error = toMemoryError(thrown, "internal", "A call between the page and its worker failed");
        this.#port.postMessage({ id, error: { code: error.code, message: error.message } });
      }
      return;
    }
    const pending = this.#pending.get(id);
    this.#pending.delete(id);
    if ("error" in message) pending?.reject(new MemoryError(message.error.code, message.error.message));
    else pending?.resolve(message.result as never);
  }
}
