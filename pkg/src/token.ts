// The entry point for a back end that signs users' tokens. It runs wherever WebCrypto does.

export { signToken } from "./cloudflare/http/token.js";
export type { TokenOptions, TokenRequest } from "./cloudflare/http/token.js";
