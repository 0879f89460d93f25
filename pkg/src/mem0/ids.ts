// Ids that lead to their user, because Mem0's calls by id name none.
//
// An id is the user's name in base64url, a dot and the record's id. Older clients put it in a path unescaped,
// so a record's id with other characters than a UUID's follows a tilde instead, in base64url too.

import { fromBase64url, toBase64url } from "../libraries/bytes.js";

export interface Owned {
  user: string;
  id: string;
}

export function publicId({ user, id }: Owned): string {
  return /^[\w-]+$/.test(id) ? `${encode(user)}.${id}` : `${encode(user)}~${encode(id)}`;
}

/** Undefined for anything that `publicId` does not make. */
export function parseId(given: unknown): Owned | undefined {
  const [, user, mark, id] = (typeof given === "string" && /^([\w-]+)([.~])([\w-]+)$/.exec(given)) || [];
  if (!user || !id) return undefined;
  try {
    const owned = { user: decode(user), id: mark === "." ? id : decode(id) };
    return publicId(owned) === given ? owned : undefined;
  } catch {
    return undefined;
  }
}

const encode = (text: string) => toBase64url(new TextEncoder().encode(text));
const decode = (text: string) => new TextDecoder("utf-8", { ignoreBOM: true }).decode(fromBase64url(text));
