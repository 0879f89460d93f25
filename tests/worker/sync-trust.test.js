// What the relay, another user and a lost device cannot do.
import assert from "node:assert/strict";
import { test } from "node:test";
import { generateKey } from "purrsist";
import { blobCount, meet, newUser } from "../support/devices.js";
import { assertFailure, post, useWorker } from "../support/http-api.js";
import { filesHolding, listed, refused } from "../support/memory.js";
import { startWorker } from "../support/workerd.js";

const server = useWorker();

const piecesIn = (bodies) => bodies.flatMap((body) => JSON.parse(body).pieces);

test("the relay sees no text, id or name", async (t) => {
  const user = await newUser(t, server);
  const device = await user.device();
  await device.add(
    { id: "quaggaid", content: "quaggatext", metadata: { quaggakey: 1 } },
    { conversation: "quaggachat" },
  );
  await device.sync();
  const blobs = piecesIn(device.line.sent).map(({ bytes }) => Buffer.from(bytes, "base64url"));
  assert.equal(blobs.length, 1);
  for (const seen of [...device.line.sent, ...blobs]) assert.ok(!seen.includes("quagga") && !seen.includes(user.key));
  assert.notDeepEqual(filesHolding(server.folder, blobs[0]), []);
  assert.deepEqual([filesHolding(server.folder, "quagga"), filesHolding(device.storage.path, "quagga")], [[], []]);
});

test("a changed, swapped or foreign blob is refused, and harms nothing", async (t) => {
  const [user, stranger] = [await newUser(t, server), await newUser(t, server)];
  const [own, foreign] = [await user.device(), await stranger.device()];
  await own.add([{ content: "one" }, { content: "two" }]);
  await foreign.add("planted");
  await meet([own, foreign]);
  const [planted] = piecesIn(foreign.line.sent);
  for (const forge of [
    ([a, b]) => [a, b].map((it) => ({ ...it, bytes: it.bytes.replace(/(?<=.{60})./, (c) => (c === "A" ? "B" : "A")) })),
    ([a, b]) => [
      { ...a, name: b.name },
      { ...b, name: a.name },
    ],
    ([a]) => [planted, { ...planted, name: a.name }],
  ]) {
    const [device, errors] = [await user.device(), []];
    device.on("error", ({ code }) => errors.push(code));
    device.line.tamper = (reply) => {
      if (reply.pieces.length > 0) [reply.pieces, device.line.tamper] = [forge(reply.pieces), undefined];
    };
    await device.sync();
    assert.deepEqual([await listed(device), errors], [["one", "two"], ["relay_failed"]]);
  }
  assert.equal(await blobCount(own, server, user), 2);
});

test("a relay that drops what it is given is found out, and nothing local is lost", async (t) => {
  const user = await newUser(t, server);
  const forgetful = (url, init) =>
    fetch(url, { ...init, body: JSON.stringify({ ...JSON.parse(init.body), pieces: [] }) });
  const device = await user.device({ sync: { url: server.url, token: user.token, fetch: forgetful } });
  await device.add("kept");
  await refused(device.sync(), "relay_failed");
  assert.deepEqual([await listed(device), (await device.stats()).sync.state], [["kept"], "failed"]);
});

test("one user's token reaches no other's blobs, even with their key", async (t) => {
  const [alice, bob] = [await newUser(t, server), await newUser(t, server)];
  const device = await alice.device();
  await device.add("private");
  await device.sync();
  const list = { verb: "list", pass: JSON.parse(device.line.sent[0]).pass, handle: "test" };
  assertFailure(await post(server, `sync?user=${alice.name}`, bob.token, list), 403, "forbidden");
  assertFailure(await post(server, "sync", undefined, list), 401, "unauthorized");
  assertFailure(await post(server, "sync", alice.token, list, { origin: "https://other.example" }), 403, "forbidden");
  assert.deepEqual((await post(server, "sync", bob.token, list)).json.names, []);

  const withSecret = await alice.device({ user: alice.name, sync: { url: server.url, token: server.secret } });
  await withSecret.sync();
  assert.deepEqual(await listed(withSecret), ["private"]);
});

test("a request that no device would send is refused by name", async (t) => {
  const { token } = await newUser(t, server);
  const good = { verb: "exchange", pass: "A".repeat(43), handle: "test" };
  const piece = { name: "0".repeat(32), start: 0, size: 3, bytes: "AAAA" };
  for (const [change, naming] of [
    [{ verb: "drop" }, /verb/],
    [{ pass: 7 }, /pass/],
    [{ after: -1 }, /after/],
    [{ names: ["h"] }, /name/],
    [{ pieces: [{ ...piece, size: 2 }] }, /bytes/],
    [{ pieces: [{ ...piece, size: 1e12 }] }, /size/],
    [{ verb: "rekey" }, /next/],
  ]) {
    assertFailure(await post(server, "sync", token, { ...good, ...change }), 400, "invalid_argument", naming);
  }
});

test("a new key loses nothing, and shuts out a lost device that still has a token", async (t) => {
  const user = await newUser(t, server);
  const [home, work, lost] = [await user.device(), await user.device(), await user.device()];
  await meet([home, work, lost]);
  await home.close();
  await work.add("sent before");
  await meet([work, lost]);
  work.line.cut();
  await work.add("not sent yet");
  await work.close({ abort: true });

  const replacing = { key: await generateKey(), previousKey: user.key };
  // It is offline when it gets the key, and is later opened with the new one alone.
  await (await user.device({ ...replacing, storage: home.storage, sync: undefined })).close();
  const newHome = await user.device({ key: replacing.key, storage: home.storage });
  await newHome.add("after");
  await newHome.sync();

  await lost.clear();
  await refused(lost.sync(), "wrong_key");
  const newWork = await user.device({ ...replacing, storage: work.storage });
  await meet([newWork, newHome]);
  for (const device of [newHome, newWork])
    assert.deepEqual(await listed(device), ["sent before", "not sent yet", "after"]);
  assert.deepEqual(await listed(lost), []);
});

test("a full relay says so, and still takes an erasure", async (t) => {
  const small = await startWorker({ vars: { PURRSIST_MAX_SYNC_BYTES: 30_000, PURRSIST_MAX_BODY_BYTES: 8000 } });
  const user = await newUser(t, small);
  const [one, other] = [await user.device(), await user.device()];
  t.after(small.stop);
  await one.add({ id: "first", content: "first ".repeat(3000) });
  await meet([one, other]);
  await one.add({ id: "second", content: "second ".repeat(3000) });
  await refused(one.sync(), "storage_full", /relay/);
  await one.delete("first");
  await meet([one, other]);
  assert.deepEqual(
    (await other.list()).items.map(({ id }) => id),
    ["second"],
  );
});
