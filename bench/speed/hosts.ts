// Node and Chromium, each of which starts a contender in a realm of its own: a fresh process or page.

import { fork } from "node:child_process";
import { join } from "node:path";
import { chromium } from "playwright-core";
import { chromiumPath } from "../../scripts/chromium.ts";
import { bundle } from "./bundle.ts";

export interface Contenders {
  purrsist: typeof import("./contenders/purrsist.ts");
  model: typeof import("./contenders/model.ts");
  encoder: typeof import("./contenders/encoder.ts");
  orama: typeof import("./contenders/orama.ts");
  hnswlib: typeof import("./contenders/hnswlib.ts");
  "in-worker": typeof import("./contenders/in-worker.ts");
  mem0: typeof import("./contenders/mem0.ts");
  onnxruntime: typeof import("./contenders/onnxruntime.ts");
  transformers: typeof import("./contenders/transformers.ts");
}

/** A contender's exports, called from outside its realm. */
export type Remote<Name extends keyof Contenders> = {
  [Method in keyof Contenders[Name]]: Contenders[Name][Method] extends (...args: infer Args) => infer Result
    ? (...args: Args) => Promise<Awaited<Result>>
    : never;
};

interface Realm {
  call(method: string, args: unknown[]): Promise<unknown>;
  end(): Promise<unknown>;
}

export type HostName = "node" | "chromium";

export class Host {
  readonly name: HostName;
  readonly version: string;
  readonly close: () => Promise<void>;
  readonly #spawn: (contender: string) => Promise<Realm>;

  constructor(name: HostName, version: string, spawn: (contender: string) => Promise<Realm>, close = async () => {}) {
    this.name = name;
    this.version = version;
    this.#spawn = spawn;
    this.close = close;
  }

  /** Every realm that `work` starts ends with it. */
  async with<Result>(
    work: (start: <Name extends keyof Contenders>(name: Name) => Promise<Remote<Name>>) => Promise<Result>,
  ): Promise<Result> {
    const realms: Realm[] = [];
    try {
      return await work(async (name) => {
        const realm = await this.#spawn(name);
        realms.push(realm);
        const get = (_: object, method: string) =>
          method === "then" ? undefined : (...args: unknown[]) => realm.call(method, args);
        return new Proxy({}, { get }) as Remote<typeof name>;
      });
    } finally {
      for (const realm of realms) await realm.end();
    }
  }

  fresh<Name extends keyof Contenders, Result>(name: Name, work: (contender: Remote<Name>) => Promise<Result>) {
    return this.with(async (start) => work(await start(name)));
  }
}

export async function nodeHost(staged: string, port: number, folder: string): Promise<Host> {
  const bundled = await bundle(staged, "node");
  const ours = { BENCH_ORIGIN: `http://127.0.0.1:${port}`, BENCH_FOLDER: folder };
  const env = { ...process.env, ...ours, MEM0_TELEMETRY: "false", MEM0_DIR: join(folder, "mem0-settings") };
  return new Host("node", `Node ${process.versions.node}`, async (contender) => {
    const child = fork(join(bundled, "child.js"), [`./${contender}.js`], {
      env,
      execArgv: ["--max-old-space-size=8192"],
      serialization: "advanced",
      stdio: ["ignore", "ignore", "inherit", "ipc"],
    });
    const ended = new Promise<{ error: string }>((resolve) => {
      child.on("error", (error) => resolve({ error: error.message }));
      child.on("exit", (code, signal) => resolve({ error: `${contender} ended with ${signal ?? `code ${code}`}` }));
    });
    return {
      async call(method, args) {
        const answered = new Promise<{ result?: unknown; error?: string }>((resolve) => child.once("message", resolve));
        child.send({ method, args });
        const reply = await Promise.race([answered, ended]);
        if (reply.error) throw new Error(reply.error);
        return (reply as { result?: unknown }).result;
      },
      end() {
        child.kill();
        return ended;
      },
    };
  });
}

/** The profile is on disk, and the origin is the same in every run, so IndexedDB is real and lasts. */
export async function chromiumHost(staged: string, port: number, folder: string): Promise<Host> {
  await bundle(staged, "page");
  const profile = await chromium.launchPersistentContext(join(folder, "chromium"), {
    executablePath: await chromiumPath(),
    args: ["--disable-gpu", `--host-resolver-rules=MAP bench.localhost 127.0.0.1:${port}, MAP * ~NOTFOUND`],
  });
  const spawn = async (contender: string): Promise<Realm> => {
    const page = await profile.newPage();
    await page.goto("http://bench.localhost/index.html", { timeout: 0 });
    return {
      call: (method, args) =>
        page.evaluate(`import("/${contender}.js").then((exports) => exports.${method}(...${JSON.stringify(args)}))`),
      end: () => page.close(),
    };
  };
  return new Host("chromium", `Chromium ${profile.browser()?.version()}`, spawn, () => profile.close());
}
