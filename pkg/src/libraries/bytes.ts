// Hex, base64, Bech32 and byte order marks, from a library.

export { fromBase64url, toBase64url } from "@exodus/bytes/base64.js";
export { fromBech32m, toBech32m } from "@exodus/bytes/bech32.js";
export { getBOMEncoding } from "@exodus/bytes/encoding-lite.js";
export { toHex } from "@exodus/bytes/hex.js";
