// Offsets from UTC, from the host's `Intl`, so that the engine ships no time-zone tables.

import { MemoryError } from "../error.js";

const DAY = 86_400_000;
const LAST_DATE = 8.64e15;
const CACHED_DAYS = 20_000;

const withinDates = (at: number) => Math.max(-LAST_DATE, Math.min(LAST_DATE, at));

/** Returns the function from epoch milliseconds to that moment's offset in seconds. */
export function zoneOffsets(timeZone: string | undefined): (at: number) => number {
  // The first use of `Intl` takes longer than opening a small memory, and these two need none.
  if (timeZone === "UTC") return () => 0;
  if (timeZone === undefined) return (at) => 0 - Math.round(new Date(withinDates(at)).getTimezoneOffset() * 60);
  let format: Intl.DateTimeFormat;
  try {
    format = new Intl.DateTimeFormat("en-US", { timeZone, timeZoneName: "longOffset" });
  } catch (cause) {
    const message = `timeZone ${JSON.stringify(timeZone)} is unknown. Use an IANA name such as "Asia/Shanghai".`;
    throw new MemoryError("invalid_argument", message, { cause });
  }

  const exact = (at: number) => {
    const text = format.format(withinDates(at));
    const [, sign, hours = 0, minutes = 0, seconds = 0] = /GMT([+−-])(\d+):(\d+)(?::(\d+))?/.exec(text) ?? [];
    const offset = +hours * 3600 + +minutes * 60 + +seconds;
    return sign === "+" ? offset : 0 - offset;
  };

  const days = new Map<number, number>();
  const atStartOf = (day: number) => {
    if (days.size >= CACHED_DAYS) days.clear();
    if (!days.has(day)) days.set(day, exact(day * DAY));
    return days.get(day)!;
  };

  return (at) => {
    const day = Math.floor(at / DAY);
    const offset = atStartOf(day);
    return offset === atStartOf(day + 1) ? offset : exact(at);
  };
}
