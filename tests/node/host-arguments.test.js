import assert from "node:assert/strict";
import { test } from "node:test";
import { runInNewContext } from "node:vm";
import { decodeResult, encodeArguments } from "../../pkg/dist/arguments.js";
import { zoneOffsets } from "../../pkg/dist/host/time-zone.js";

const roundTrip = (value, options) => decodeResult(encodeArguments(value, options));

test("bytes and URLs in content come back as they went in, and so does data that looks like their tag", () => {
  const content = [
    { image: Uint8Array.from({ length: 70_000 }, (_, i) => i).subarray(3), data: Uint8Array.of(0, 255).buffer },
    { url: new URL("https://example.com/a?b=c") },
    { $purrsist: ["URL", "not one"], $$purrsist: 1 },
  ];
  const metadata = { content: { $purrsist: ["URL", "not one"] } };
  assert.deepEqual(roundTrip({ items: [{ content, metadata }] }), { items: [{ content, metadata }] });
});

test("bytes from another realm are stored as base64 too", () => {
  const json = encodeArguments({ content: runInNewContext("[Uint8Array.of(251, 255), Uint8Array.of(1).buffer]") });
  assert.equal(json, '{"content":[{"$purrsist":["Uint8Array","+/8="]},{"$purrsist":["ArrayBuffer","AQ=="]}]}');
});

test("a value that JSON would lose is refused, by its path", () => {
  const cycle = {};
  cycle.self = cycle;
  const lost = [NaN, Infinity, 1n, () => {}, Symbol(), new Map(), new Set(), new Date(NaN), /a/, Buffer.of(1), cycle];
  for (const value of lost) {
    assert.throws(() => encodeArguments({ metadata: { odd: [value] } }), {
      code: "invalid_argument",
      message: /^metadata\.odd\.0/,
    });
  }
});

test("nesting of any depth is refused without overflowing the stack", () => {
  let deep = {};
  for (let i = 0; i < 100_000; i++) deep = { deep };
  assert.throws(() => encodeArguments({ deep }), { code: "limit_exceeded" });
});

test("dates, repeated objects, lone surrogates and __proto__ survive as data, from any realm", () => {
  const shared = runInNewContext("({ at: new Date(0), list: [1] })");
  const plain = { at: "1970-01-01T00:00:00.000Z", list: [1] };
  assert.deepEqual(roundTrip({ a: shared, b: shared, "\ud800": "😺\udc00" }), { a: plain, b: plain, "�": "😺�" });
  const json = '{"content":{"__proto__":{"a":1},"$purrsist":1}}';
  assert.equal(JSON.stringify(roundTrip(JSON.parse(json))), json);
});

test("an undefined field is left out, unless leaving it out would widen an erasure", () => {
  const args = { filter: { and: [{ role: undefined }] } };
  assert.deepEqual(roundTrip(args), { filter: { and: [{}] } });
  assert.deepEqual(roundTrip(args, { keepUndefined: true }), { filter: { and: [{ role: null }] } });
});

test("offsets follow a zone's changes to the millisecond, and an unknown zone is refused", () => {
  const change = Date.parse("2026-03-08T07:00:00Z");
  assert.deepEqual([change - 1, change, change + 9e7].map(zoneOffsets("America/New_York")), [-18000, -14400, -14400]);
  assert.equal(zoneOffsets("Asia/Kathmandu")(change), 20700);
  assert.deepEqual([change, 9e18, -9e18].map(zoneOffsets("UTC")), [0, 0, 0]);
  assert.throws(() => zoneOffsets("Mars/Olympus"), { code: "invalid_argument", message: /Mars\/Olympus/ });
});
