// A relay on this computer, to try the reader's sync: `purrsist serve`, with a secret and a token that it keeps.
import { spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { root, TaskFailed } from "./shell.ts";

interface Options {
  folder: string;
  port: number;
  /** Those of the pages that may call it. */
  origins: string[];
}

async function kept(path: string, make: () => Promise<string> | string): Promise<string> {
  if (!existsSync(path)) writeFileSync(path, await make(), { mode: 0o600 });
  return readFileSync(path, "utf8");
}

export async function startRelay({ folder, port, origins }: Options) {
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  const secret = await kept(join(folder, "secret"), () => randomBytes(32).toString("hex"));
  const env = { ...process.env, PURRSIST_SECRET: secret, PURRSIST_ALLOWED_ORIGINS: origins.join() };
  const options = ["--host", "127.0.0.1", "--port", String(port), "--storage", join(folder, "storage")];
  const server = spawn(process.execPath, [join(root, "pkg/dist/cli/main.js"), "serve", ...options], {
    env,
    stdio: ["ignore", "pipe", "inherit"],
  });
  const ended = once(server, "exit");
  const [url] = (await Promise.race([once(createInterface(server.stdout), "line"), ended])) as unknown[];
  if (typeof url !== "string") throw new TaskFailed("The relay did not start.");

  const token = await kept(join(folder, "token"), async () => {
    const response = await fetch(`${url}/purrsist/v1/createCredential`, {
      method: "POST",
      headers: { authorization: `Bearer ${secret}` },
      body: JSON.stringify({ user: "reader", name: "npm start", for: "sync" }),
    });
    return ((await response.json()) as { token: string }).token;
  });
  async function stop(): Promise<void> {
    server.kill();
    await ended;
  }
  return { url, token, stop };
}
