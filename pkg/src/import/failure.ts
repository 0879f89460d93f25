// The importer's errors are plain data, which `Memory` revives. If this folder imported any code of the package, a
// bundler would move that code to a further file for every page to fetch.

import type { PlainError } from "../error.js";
import type { ErrorCode } from "../generated/types.js";

export const failure = (code: ErrorCode, message: string): PlainError => ({ code, message });

export const causedBy = (thrown: unknown, code: ErrorCode, context: string): PlainError =>
  failure(code, `${context}: ${thrown instanceof Error ? thrown.message : String(thrown)}`);
