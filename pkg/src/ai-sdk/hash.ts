// A hash of plain values, for ids and stamps.

import { shortHash } from "../short-hash.js";

export const hash = (...values: unknown[]): Promise<string> => shortHash(JSON.stringify(values));
