// How the reader turns the bytes of a text file or a chapter into text.
import assert from "node:assert/strict";
import { test } from "node:test";
import { tsImport } from "tsx/esm/api";
import { OLDER_ENCODINGS } from "../support/encodings.js";

const { decode } = await tsImport("../../www/books/decode.ts", import.meta.url);
const ENGLISH = "The cat of the lighthouse sat in the window and watched the boats come in.\n".repeat(40);
const joined = (...parts) => Buffer.concat(parts.map((part) => Buffer.from(part)));

for (const [name, { text, bytes }] of Object.entries(OLDER_ENCODINGS)) {
  test(`${name} is read, also with a broken byte in it`, () => {
    assert.equal(decode(bytes), text);
    const lines = joined(bytes, "\n", bytes, "\n", bytes, "\n");
    assert.ok(decode(joined(lines, [0xff], "\n", lines)).endsWith(`\n${text}\n`));
  });
}

test("Chinese is found after a long English preface, and on a title page that is nearly all markup", () => {
  const { text, bytes } = OLDER_ENCODINGS.Big5;
  assert.ok(decode(joined(ENGLISH.repeat(100), bytes)).endsWith(text));
  const page = '<html xmlns="http://www.w3.org/1999/xhtml"><head><title>The title</title></head><body><h1>';
  assert.equal(decode(joined(page, OLDER_ENCODINGS.GBK.bytes.subarray(0, 8), "</h1>")), `${page}灯塔的猫</h1>`);
});

test("English with one accent is read, as UTF-8 and as Latin-1", () => {
  const text = `${ENGLISH}Then it went to the café.`;
  for (const encoding of ["utf8", "latin1"]) assert.equal(decode(Buffer.from(text, encoding)), text, encoding);
});

test("UTF-8 with a broken byte stays UTF-8", () => {
  const { text } = OLDER_ENCODINGS.GBK;
  assert.equal(decode(joined(text, [0xff], text)), `${text}\ufffd${text}`);
});

test("bytes in an encoding that browsers lack are decoded somehow, for the check on binary files to judge", () => {
  const utf32 = Buffer.from(Uint32Array.from("A café by the sea", (letter) => letter.codePointAt(0)).buffer);
  assert.match(decode(utf32), /^A\0/);
  assert.match(decode(joined("\x1b$)C\x0e!!\x0f".repeat(9), [0xff], "cat")), /cat$/);
});
