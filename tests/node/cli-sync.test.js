// `purrsist serve`, and the command as a device.
import assert from "node:assert/strict";
import { test } from "node:test";
import { workplace } from "../support/cli.js";
import { newUser } from "../support/devices.js";
import { until } from "../support/facts.js";
import { post } from "../support/http-api.js";
import { filesHolding, listed } from "../support/memory.js";
import { inNewProcess } from "../support/process.js";
import { SECRET, startServer } from "../support/workerd.js";

test("the server does not start without a sound secret, or with a wrong variable", async () => {
  for (const [env, naming] of [
    [{}, /PURRSIST_SECRET is not set/],
    [{ PURRSIST_SECRET: "short" }, /PURRSIST_SECRET is shorter/],
    [{ PURRSIST_SECRET: SECRET, PURRSIST_ALLOWED_ORIGINS: "*" }, /PURRSIST_ALLOWED_ORIGINS/],
    [{ PURRSIST_SECRET: SECRET, PURRSIST_TIME_ZONE: "Mars" }, /PURRSIST_TIME_ZONE/],
  ]) {
    const { status, stderr } = await workplace(env).run(["serve", "--port", "0"]);
    assert.equal(status, 1);
    assert.match(stderr, naming);
  }
});

test("the server listens on loopback, serves the command's own folder, and stops while a device listens", async (t) => {
  const place = workplace();
  await place.json(["add", "--user", "alice", "I keep bees"]);
  const server = await startServer({ folder: place.storage.path });
  t.after(server.stop);
  assert.match(server.url, /^http:\/\/127\.0\.0\.1:/);
  assert.equal((await post(server, "stats?user=alice", SECRET)).json.messages, 1);

  const device = await (await newUser(t, server)).device();
  await device.add("erased soon");
  await until(() => device.line.sent.some((body) => body.includes('"wait"')));
  const { bytes } = device.line.sent.flatMap((body) => JSON.parse(body).pieces)[0];
  const holders = () => filesHolding(server.folder, Buffer.from(bytes, "base64url"));
  assert.notDeepEqual(holders(), []);
  await device.clear();
  await device.sync();
  assert.deepEqual(holders(), []);
  server.child.kill("SIGTERM");
  assert.deepEqual(await server.ended, [143, null]);
});

test("the command and its MCP server are devices", async (t) => {
  const server = await startServer();
  const user = await newUser(t, server);
  user.key = (await workplace().json(["key"])).key;
  const env = { PURRSIST_KEY: user.key, PURRSIST_SYNC_URL: server.url, PURRSIST_SYNC_TOKEN: user.token };
  const [laptop, desktop, phone] = [workplace(env), workplace(env), await user.device()];
  t.after(server.stop);
  await laptop.json(["add", "I keep a quagga"]);
  assert.equal((await desktop.json(["sync"])).messages, 1);
  assert.deepEqual(filesHolding(desktop.folder, "quagga"), []);
  const keyless = await desktop.run(["list"], { env: { PURRSIST_KEY: undefined, PURRSIST_SYNC_URL: undefined } });
  assert.match(keyless.stderr, /encrypted.*PURRSIST_KEY/);

  const mcp = desktop.start(["mcp"]);
  await phone.add("The ferry is late");
  await until(async () => (await desktop.app(listed, { key: user.key })).length === 2);
  mcp.child.stdin.end();
  assert.equal((await mcp.ended).status, 0);

  await server.stop();
  const offline = await laptop.run(["add", "Written on a train"]);
  assert.deepEqual([offline.status, /purrsist sync/.test(offline.stderr)], [0, true]);
});

test("a process that only listens for other devices ends by itself", async (t) => {
  const server = await startServer();
  t.after(server.stop);
  const { key, token } = await newUser(t, server);
  const options = { storage: "memory", embedder: false, key, sync: { url: server.url, token } };
  const program = async ({ openMemory }, given) => {
    const memory = await openMemory(given);
    await memory.sync();
    return (await memory.stats()).sync.state;
  };
  assert.equal(await inNewProcess(program, options, { timeout: 20_000 }), "synced");
});
