// Checks on the shape of what an app passes, for the options that never reach the engine.

import { MemoryError } from "./error.js";

/** An object that has no other fields than the `known` ones. */
export function fields(value: unknown = {}, name: string, known: string[]): Record<string, unknown> {
  const shape = `{ ${known.join(", ")} }`;
  if (!isObject(value)) invalid(`${name} must be an object: ${shape}.`);
  const unknown = Object.keys(value).find((key) => !known.includes(key));
  if (unknown !== undefined) invalid(`${name} has no field ${JSON.stringify(unknown)}. It takes ${shape}.`);
  return value;
}

/**
 * For a field whose default is another place: a shared memory, or a provider's service. Leaving it out asks for that
 * default. `undefined` is more often a variable that was never set.
 */
export function refuseUndefined(options: object, field: string, name: string, otherwise: string): void {
  if (!(field in options) || (options as Record<string, unknown>)[field] !== undefined) return;
  invalid(`${name} is undefined. Give it a value, or leave it out ${otherwise}.`);
}

/** An argument that was ignored, such as a scope or a dry run, would have the call read or erase too much. */
export function refuseExtra(name: string, given: ArrayLike<unknown>, taken: number): void {
  const extra = Array.from(given).findIndex((argument, position) => position >= taken && argument !== undefined);
  if (extra >= 0) invalid(`${name} takes no options as argument ${extra + 1}, so nothing was done. Leave it out.`);
}

export function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export const isText = (value: unknown): value is string => typeof value === "string" && value !== "";
export const isUrl = (value: unknown): value is string | URL => isText(value) || value instanceof URL;

export function invalid(message: string): never {
  throw new MemoryError("invalid_argument", message);
}
