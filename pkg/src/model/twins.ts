// Each encoder is built twice, with plain SIMD and with relaxed SIMD. The twins share their glue code, and a host
// loads only the faster one that it can run.

/** A module with one function, which takes relaxed SIMD's 8-bit dot product of two vectors of zeros. */
const PROBE = [
  [0, 97, 115, 109, 1, 0, 0, 0],
  [1, 5, 1, 96, 0, 1, 123],
  [3, 2, 1, 0],
  [10, 15, 1, 13, 0, 65, 0, 253, 15, 65, 0, 253, 15, 253, 146, 2, 11],
].flat();

export type Twin = "plain" | "relaxed";

export function fastestTwin(): Twin {
  return WebAssembly.validate(Uint8Array.from(PROBE)) ? "relaxed" : "plain";
}

export function twinUrl(twin: Twin): URL {
  // Bundlers find a file only when its whole path is written out.
  return twin === "relaxed"
    ? new URL("../../wasm/encoder_relaxed_bg.wasm", import.meta.url)
    : new URL("../../wasm/encoder_bg.wasm", import.meta.url);
}

/** The encoder for converted models. */
export function shardsUrl(twin: Twin): URL {
  return twin === "relaxed"
    ? new URL("../../wasm/shards_relaxed_bg.wasm", import.meta.url)
    : new URL("../../wasm/shards_bg.wasm", import.meta.url);
}
