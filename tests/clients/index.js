// The real clients, unmodified. With telemetry off, they contact nothing but the host that they are given.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createRequire } from "node:module";
import { delimiter, join } from "node:path";
import { createInterface } from "node:readline";
import { tsImport } from "tsx/esm/api";
import { root, temporaryFolder } from "../support/setup.js";

const { javaScriptClients, python, pythonClients } = await tsImport("../../scripts/clients.ts", import.meta.url);

// The clients read these as they load.
Object.assign(process.env, { MEM0_TELEMETRY: "false", MEM0_DIR: temporaryFolder(), no_proxy: "*" });

const load = createRequire(join(await javaScriptClients(), "package.json"));

/** `version` is "v2" or "v3". */
export function javaScriptMem0(version, host, apiKey, options = {}) {
  return new (load(`mem0ai-${version}`).MemoryClient)({ host, apiKey, ...options });
}

/** `call(method, args, kwargs)` calls the Python `MemoryClient`, one call at a time. */
export async function pythonMem0(version, host, apiKey) {
  const folder = await pythonClients();
  const PYTHONPATH = [join(folder, version), join(folder, "libraries")].join(delimiter);
  const child = spawn(python, [join(root, "tests/clients/bridge.py"), host, apiKey], {
    // Compiling what it imports takes seconds, so the bytecode is kept for the next run.
    env: { ...process.env, PYTHONPATH, PYTHONDONTWRITEBYTECODE: undefined },
  });
  const closed = once(child, "close");
  let log = "";
  child.stderr.on("data", (text) => (log += text));
  child.stdin.on("error", (error) => (log += error.message));
  const replies = createInterface(child.stdout)[Symbol.asyncIterator]();
  return {
    async call(method, args = [], kwargs = {}) {
      child.stdin.write(`${JSON.stringify([method, args, kwargs])}\n`);
      const line = await replies.next();
      if (line.done) throw await closed.then(() => new Error(`Python ended: ${log}`));
      const { value, error } = JSON.parse(line.value);
      if (error) throw Object.assign(new Error(error.message), error);
      return value;
    },
    async close() {
      child.stdin.end();
      await closed;
    },
  };
}

/** A connected MCP client. */
export async function mcpClient(url, token, options = {}) {
  const { Client, StreamableHTTPClientTransport } = load("@modelcontextprotocol/client");
  const client = new Client({ name: "test", version: "1" }, options);
  const requestInit = { headers: token ? { authorization: `Bearer ${token}` } : {} };
  await client.connect(new StreamableHTTPClientTransport(new URL(url), { requestInit }));
  return client;
}

/** An MCP client that has started `server`, which is `{ command, args, env }`. */
export async function mcpStdioClient(server, options = {}) {
  const client = new (load("@modelcontextprotocol/client").Client)({ name: "test", version: "1" }, options);
  await client.connect(new (load("@modelcontextprotocol/client/stdio").StdioClientTransport)(server));
  return client;
}
