// Options are written anew in every render. These tell when they really differ.

import { useState } from "react";

type Fields = Record<string, unknown>;

const isPlain = (value: unknown): value is Fields =>
  typeof value === "object" && value !== null && Object.getPrototypeOf(value) === Object.prototype;

/** Functions count as equal. An object of a class, such as a store, equals only itself. */
function isSame(a: unknown, b: unknown): boolean {
  if (Array.isArray(a) && Array.isArray(b)) return a.length === b.length && a.every((item, n) => isSame(item, b[n]));
  if (isPlain(a) && isPlain(b)) return isSame(Object.entries(a), Object.entries(b));
  if ((a instanceof Date && b instanceof Date) || (a instanceof URL && b instanceof URL))
    return isSame(a.toJSON(), b.toJSON());
  return Object.is(a, b) || (typeof a === "function" && typeof b === "function");
}

/** The same object for as long as `value` has the same data. */
export function useStable<Value>(value: Value): Value {
  const [kept, keep] = useState({ value });
  if (isSame(kept.value, value)) return kept.value;
  keep({ value });
  return value;
}

/** A copy of the options whose functions call those of the latest render, so that none is left with an old token. */
export function withLatestFunctions<Value>(latest: () => Value): Value {
  const value = latest();
  if (!isPlain(value)) return value;
  const copies = Object.entries(value).map(([name, field]) => {
    const owner = latest as () => Fields;
    if (typeof field !== "function") return [name, withLatestFunctions(() => owner()[name])];
    return [name, (...args: unknown[]) => (owner()[name] as (...given: unknown[]) => unknown)(...args)];
  });
  return Object.fromEntries(copies) as Value;
}
