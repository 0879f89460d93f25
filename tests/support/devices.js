// A user's devices, each with a line to the relay that a test can cut, watch and tamper with.
import { randomUUID } from "node:crypto";
import { generateKey } from "purrsist";
import { tokenFor } from "./http-api.js";
import { open } from "./memory.js";
import { temporaryFolder } from "./setup.js";

/** A `fetch` that fails while `line.offline` is set, and hands each reply to `line.tamper`. */
function lineTo() {
  const waiting = new Set();
  const line = {
    offline: false,
    sent: [],
    received: [],
    cut() {
      line.offline = true;
      for (const reject of waiting) reject(new TypeError("fetch failed"));
    },
    async fetch(url, init) {
      if (line.offline) throw new TypeError("fetch failed");
      line.sent.push(init.body);
      const response = await new Promise((resolve, reject) => {
        waiting.add(reject);
        fetch(url, init).then(resolve, reject);
      });
      const reply = await response.json();
      line.tamper?.(reply);
      line.received.push(JSON.stringify(reply));
      return Response.json(reply, { status: response.status });
    },
  };
  return line;
}

/** A new user of the server. `device(options)` opens their memory in a folder of its own. */
export async function newUser(t, server) {
  const name = `user-${randomUUID()}`;
  const user = {
    name,
    key: await generateKey(),
    token: await tokenFor(name),
    async device(options = {}) {
      const [line, storage] = [lineTo(), options.storage ?? { path: temporaryFolder() }];
      const sync = { url: server.url, token: user.token, fetch: line.fetch };
      const memory = await open(t, { embedder: false, timeZone: "UTC", key: user.key, storage, sync, ...options });
      return Object.assign(memory, { line, storage });
    },
  };
  return user;
}

/** Runs `work` while the devices are cut off, and then lets them meet. */
export async function apart(devices, work) {
  await meet(devices);
  for (const { line } of devices) line.cut();
  await work();
  for (const { line } of devices) line.offline = false;
  await meet(devices);
}

export async function meet(devices) {
  for (const device of [...devices, ...devices]) await device.sync();
}

/** How many blobs the relay has for this device's user. It asks as the device did. */
export async function blobCount({ line }, { url }, { token }) {
  const { pass } = JSON.parse(line.sent.at(-1));
  const body = JSON.stringify({ verb: "list", pass, handle: "test" });
  const reply = await fetch(`${url}/purrsist/v1/sync`, {
    method: "POST",
    headers: { authorization: `Bearer ${token}` },
    body,
  });
  return (await reply.json()).names.length;
}
