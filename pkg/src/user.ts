// The name of a user.

import { invalid, isText } from "./checks.js";
import { MemoryError } from "./error.js";

const MAX_USER_LENGTH = 1024;

export function parseUser(user: unknown): string {
  // UTF-8 has no lone surrogates, so two names that differed only in one would share a store.
  if (!isText(user) || /\p{Surrogate}/u.test(user)) invalid("user must be a non-empty string of valid Unicode.");
  if (user.length > MAX_USER_LENGTH) {
    throw new MemoryError("limit_exceeded", `user is over ${MAX_USER_LENGTH} characters. Use a shorter id.`);
  }
  return user;
}
