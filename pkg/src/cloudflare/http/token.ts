// Users' tokens: JWTs signed with HS256, which any language can make. Nothing here needs Cloudflare.

import { errors, jwtVerify, SignJWT } from "../../libraries/jose.js";
import { invalid } from "../../checks.js";
import { MemoryError } from "../../error.js";
import { parseUser } from "../../user.js";

export interface TokenRequest {
  /** The one user whose memory the token opens. */
  user: string;
  /** In seconds. Default: an hour. At most a day. */
  expiresIn?: number | undefined;
}

export interface TokenOptions extends TokenRequest {
  /** The Worker's `PURRSIST_SECRET`. */
  secret: string;
}

export const MAKE_SECRET = "openssl rand -hex 32";

/** Keeps a token that the same secret signed for another service from passing as ours. */
const AUDIENCE = "purrsist";
/** A token cannot be revoked, so none may last longer, whoever signed it. */
const MAX_SECONDS = 24 * 3600;
/** How far the signer's clock may run ahead. */
const SKEW_SECONDS = 60;

const keyOf = (secret: string) => new TextEncoder().encode(secret);
const nowInSeconds = () => Math.floor(Date.now() / 1000);

/** Why a secret will not do. Anyone who holds one token can guess at it offline. */
export function weaknessOf(secret: string): string | undefined {
  if (secret.length < 32) return "is shorter than 32 characters";
  if (/[^\x20-\x7e]/.test(secret)) return "is not printable ASCII";
  if (new Set(secret).size < 8 || (secret + secret).indexOf(secret, 1) < secret.length) return "is too repetitive";
  return undefined;
}

/** Makes a short-lived token for one user. Call it on a back end: the secret must never reach a page. */
export async function signToken(options: TokenOptions): Promise<string> {
  const { secret, user, expiresIn = 3600, ...others } = { ...options };
  const [stray] = Object.keys(others);
  if (stray !== undefined)
    invalid(`signToken has no option ${JSON.stringify(stray)}. It takes secret, user and expiresIn.`);
  const weakness = typeof secret === "string" ? weaknessOf(secret.trim()) : "is missing";
  if (weakness) invalid(`The secret ${weakness}. Pass the Worker's PURRSIST_SECRET, made with \`${MAKE_SECRET}\`.`);
  if (!Number.isInteger(expiresIn) || expiresIn < 1 || expiresIn > MAX_SECONDS) {
    invalid(`expiresIn must be a whole number of seconds from 1 to ${MAX_SECONDS}.`);
  }
  return new SignJWT({ sub: parseUser(user), aud: AUDIENCE, exp: nowInSeconds() + expiresIn })
    .setProtectedHeader({ alg: "HS256", typ: "JWT" })
    .sign(keyOf(secret.trim()));
}

/** The user that a token is for. */
export async function verifyToken(token: string, secret: string): Promise<string> {
  const checks = { algorithms: ["HS256"], audience: AUDIENCE, requiredClaims: ["exp", "sub"] };
  const { payload } = await jwtVerify(token, keyOf(secret), checks).catch((thrown: unknown) => {
    if (thrown instanceof errors.JWTExpired) refuse("The token has expired. Get a new one.");
    if (thrown instanceof errors.JWTClaimValidationFailed) {
      refuse(`The token's "${thrown.claim}" is missing or wrong. It needs sub, exp and aud: "${AUDIENCE}".`);
    }
    return refuse("The credential is neither this Worker's secret nor a token that was signed with it.");
  });
  if (payload.exp! > nowInSeconds() + MAX_SECONDS + SKEW_SECONDS) {
    refuse("The token lasts longer than a day. Sign one with an earlier exp, in seconds.");
  }
  try {
    return parseUser(payload.sub);
  } catch {
    return refuse(`The token's "sub" must be the name of a user, as a string.`);
  }
}

/** The one route that a lasting credential opens. */
export const PURPOSES = ["mcp", "sync"] as const;
export type Purpose = (typeof PURPOSES)[number];

/** Tells a lasting credential from a token, for a server and for a scanner of leaked secrets. */
const prefixOf = (purpose: Purpose) => `purrsist_${purpose}_`;
const audienceOf = (purpose: Purpose) => `${AUDIENCE}-${purpose}`;

export const purposeOf = (credential: string) => PURPOSES.find((purpose) => credential.startsWith(prefixOf(purpose)));

/** It never expires, so whoever verifies it must also find its `id` among the user's. */
export async function signCredential(secret: string, user: string, id: string, purpose: Purpose): Promise<string> {
  const claims = new SignJWT({ sub: user, aud: audienceOf(purpose), jti: id });
  return prefixOf(purpose) + (await claims.setProtectedHeader({ alg: "HS256" }).sign(keyOf(secret)));
}

export async function verifyCredential(
  credential: string,
  secret: string,
  purpose: Purpose,
): Promise<{ user: string; id: string }> {
  const checks = { algorithms: ["HS256"], audience: audienceOf(purpose), requiredClaims: ["jti", "sub"] };
  const { payload } = await jwtVerify(credential.slice(prefixOf(purpose).length), keyOf(secret), checks).catch(() =>
    refuse("The credential is incomplete, or was made with another secret. Make a new one."),
  );
  return { user: payload.sub!, id: payload.jti! };
}

function refuse(message: string): never {
  throw new MemoryError("unauthorized", message);
}
