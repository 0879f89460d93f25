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

export function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export const isText = (value: unknown): value is string => typeof value === "string" && value !== "";
export const isUrl = (value: unknown): value is string | URL => isText(value) || value instanceof URL;

export function invalid(message: string): never {
  throw new MemoryError("invalid_argument", message);
}
