// What the scripts that write these folders share. They run against a release: copy this folder over
// tests/formats in a built checkout of it, and run them there. A folder that a release wrote never changes.
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { gzipSync } from "node:zlib";

/** Writes a new file in the folder that the command line names. */
export function keep(name, bytes) {
  const path = join(process.argv[2], `${name}.gz`);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, gzipSync(bytes, { level: 9 }), { flag: "wx" });
}

export const exported = (memory) => new Response(memory.export()).text();

/** A BMP of 100 by 100 pixels, which takes 30 KB and next to nothing in gzip. */
export const stripes = Uint8Array.from({ length: 26 + 30_000 }, (_, n) => (n % 12) * 23);
const header = Uint16Array.of(0x4d42, stripes.length, 0, 0, 0, 26, 0, 12, 0, 100, 100, 1, 24);
stripes.set(new Uint8Array(header.buffer));

export const pictured = (id, text) => ({
  id,
  content: [
    { type: "text", text },
    { type: "image", image: stripes, mediaType: "image/bmp" },
  ],
});
