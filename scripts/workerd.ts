// Runs worker/ on workerd, as its wrangler.jsonc describes it. Wrangler itself needs Node 22, and starts slowly.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { copyFileSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { basename, join, relative, resolve } from "node:path";
import { createInterface } from "node:readline";
import type { Readable } from "node:stream";
import { build, type Plugin } from "esbuild";
import { root, TaskFailed } from "./shell.ts";

export interface Bundle {
  folder: string;
  /** The entry comes first. */
  modules: string[];
}

export interface WorkerdOptions {
  bundle: Bundle;
  /** Holds the Durable Objects' files. */
  folder: string;
  assets: string;
  vars: Record<string, unknown>;
  /** Default: any that is free. */
  port?: number;
  /** The networks that the Worker may call, as workerd names them. */
  reach: ("local" | "private" | "public")[];
  /** More classes to bind, each under its own name. */
  objects?: string[];
  inspect?: boolean;
}

export interface Workerd {
  url: string;
  /** Where the DevTools protocol listens, with `inspect`. */
  inspector: string | undefined;
  /** Resolves when the process has ended. */
  ended: Promise<unknown>;
  /** SIGKILL. Workerd answers any gentler signal by waiting for its clients to hang up. */
  kill(): Promise<void>;
}

export const workerConfig = JSON.parse(
  readFileSync(join(root, "worker/wrangler.jsonc"), "utf8").replaceAll(/^\s*\/\/.*|,(?=\s*[\]}])/gm, ""),
) as {
  compatibility_date: string;
  durable_objects: { bindings: { name: string; class_name: string }[] };
  vars: Record<string, unknown>;
};

/** Bundles as wrangler does: one script, and each wasm file as a module of its own. */
export async function bundleWorker(entry: string, folder: string): Promise<Bundle> {
  mkdirSync(folder, { recursive: true });
  const modules = new Set(["worker.js"]);
  const wasm: Plugin = {
    name: "wasm",
    setup: (bundler) =>
      bundler.onResolve({ filter: /\.wasm$/ }, ({ path, resolveDir }) => {
        copyFileSync(resolve(resolveDir, path), join(folder, basename(path)));
        modules.add(basename(path));
        return { path: `./${basename(path)}`, external: true };
      }),
  };
  await build({
    entryPoints: [resolve(root, entry)],
    outfile: join(folder, "worker.js"),
    bundle: true,
    format: "esm",
    target: "es2024",
    conditions: ["workerd", "worker", "browser"],
    external: ["cloudflare:*"],
    plugins: [wasm],
  });
  return { folder, modules: [...modules] };
}

// A signal would otherwise end this process without its exit handlers, and leave workerd running.
process.on("SIGINT", () => process.exit(130)).on("SIGTERM", () => process.exit(143));

const quoted = (text: string) => JSON.stringify(text);

function configuration(options: WorkerdOptions, vars: string[]) {
  const { bundle, folder, assets, port = 0, reach, objects = [] } = options;
  const classes = [...workerConfig.durable_objects.bindings, ...objects.map((name) => ({ name, class_name: name }))];
  const modules = bundle.modules.map((name) => {
    const path = relative(folder, join(bundle.folder, name)).replaceAll("\\", "/");
    return `(name = ${quoted(name)}, ${name.endsWith(".wasm") ? "wasm" : "esModule"} = embed ${quoted(path)})`;
  });
  const bindings = [
    `(name = "ASSETS", service = "assets")`,
    ...classes.map((it) => `(name = ${quoted(it.name)}, durableObjectNamespace = ${quoted(it.class_name)})`),
    // By way of the environment, so that no secret is written to a file.
    ...vars.map((name) => `(name = ${quoted(name)}, fromEnvironment = ${quoted(name)})`),
  ];
  const namespaces = classes.map(({ class_name }) => {
    return `(className = ${quoted(class_name)}, uniqueKey = ${quoted(class_name)}, enableSql = true)`;
  });
  return `using Workerd = import "/workerd/workerd.capnp";
    const config :Workerd.Config = (
      sockets = [(name = "http", address = "127.0.0.1:${port}", http = (), service = "main")],
      services = [
        (name = "main", worker = (
          compatibilityDate = ${quoted(workerConfig.compatibility_date)},
          modules = [${modules.join(", ")}],
          bindings = [${bindings.join(", ")}],
          durableObjectNamespaces = [${namespaces.join(", ")}],
          durableObjectStorage = (localDisk = "objects"))),
        (name = "objects", disk = (path = ${quoted(join(folder, "objects"))}, writable = true)),
        (name = "assets", disk = (path = ${quoted(assets)})),
        (name = "internet", network = (allow = ${JSON.stringify(reach)}, tlsOptions = (trustBrowserCas = true))),
      ]);`;
}

export async function startWorkerd(options: WorkerdOptions): Promise<Workerd> {
  const { folder, inspect } = options;
  const vars = Object.entries({ ...workerConfig.vars, ...options.vars })
    .filter(([, value]) => value !== undefined)
    .map(([name, value]) => [name, typeof value === "string" ? value : JSON.stringify(value)] as const);
  const names = vars.map(([name]) => name);
  mkdirSync(join(folder, "objects"), { recursive: true });
  const config = join(folder, "workerd.capnp");
  writeFileSync(config, configuration(options, names));

  const program = (createRequire(import.meta.url)("workerd") as { default: string }).default;
  const args = ["serve", config, "--control-fd=3", ...(inspect ? ["--inspector-addr=127.0.0.1:0"] : [])];
  const env = { ...process.env, ...Object.fromEntries(vars), TZ: "UTC" };
  const child = spawn(program, args, { env, stdio: ["ignore", 2, 2, "pipe"] });
  const ended = once(child, "exit");
  const end = () => void child.kill("SIGKILL");
  process.on("exit", end);
  child.on("exit", () => process.off("exit", end));

  const hosts = new Map<string, string>();
  for await (const line of createInterface(child.stdio[3] as Readable)) {
    const { event, port } = JSON.parse(line) as { event: string; port: number };
    hosts.set(event, `127.0.0.1:${port}`);
    if (!hosts.has("listen") || (inspect && !hosts.has("listen-inspector"))) continue;
    const kill = async () => void (end(), await ended);
    return { url: `http://${hosts.get("listen")}`, inspector: hosts.get("listen-inspector"), ended, kill };
  }
  throw new TaskFailed("workerd did not start. It gave its reason above.");
}
