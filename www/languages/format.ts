// Spans of time and sizes, as the language in force writes them.
import { locale } from "./choice.ts";

const MINUTE = 60_000;
const UNITS = [
  ["year", 365 * 24 * 60 * MINUTE],
  ["month", 30 * 24 * 60 * MINUTE],
  ["week", 7 * 24 * 60 * MINUTE],
  ["day", 24 * 60 * MINUTE],
  ["hour", 60 * MINUTE],
] as const;

export function ago(ms: number): string {
  const [unit, length] = UNITS.find(([, span]) => ms >= span) ?? ["minute", MINUTE];
  return new Intl.RelativeTimeFormat(locale.value).format(-Math.round(ms / length), unit);
}

export function sizeOf(bytes: number): string {
  const [unit, size] = bytes >= 1e9 ? ["gigabyte", 1e9] : bytes >= 1e6 ? ["megabyte", 1e6] : ["kilobyte", 1e3];
  return (bytes / size).toLocaleString(locale.value, { style: "unit", unit, maximumFractionDigits: 1 });
}
