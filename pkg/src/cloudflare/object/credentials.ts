// The lasting credentials of one user's MCP clients and devices. Each is a signed token that counts only while listed here.

import { MemoryError } from "../../error.js";
import type { Purpose } from "../http/token.js";

export interface Credential {
  id: string;
  /** What it is for, such as "laptop". */
  name: string;
  for: Purpose;
  createdAt: string;
}

export interface CredentialChange {
  add?: Credential;
  remove?: string;
}

const MOST = 100;

/** Returns the list as it is after the change. */
export function changeCredentials(
  { add, remove }: CredentialChange,
  stored: Credential[] | undefined = [],
  store: (credentials: Credential[]) => void,
): Credential[] {
  if (!add && remove === undefined) return stored;
  if (add && stored.length >= MOST) {
    throw new MemoryError("limit_exceeded", `A user can have ${MOST} credentials. Revoke one first.`);
  }
  if (remove !== undefined && !stored.some(({ id }) => id === remove)) {
    throw new MemoryError("not_found", "This user has no credential with that id, so none was revoked.");
  }
  const credentials = [...stored.filter(({ id }) => id !== remove), ...(add ? [add] : [])];
  store(credentials);
  return credentials;
}
