// The words for a language tag, and how that language writes dates, sizes and failures.

import { en, type Words } from "./en.js";
import { zhHans } from "./zh-hans.js";
import { zhHant } from "./zh-hant.js";

const TABLES: Record<string, Words> = { en, "zh-Hans": zhHans, "zh-Hant": zhHant };

export interface Language {
  /** That of the words. */
  tag: string;
  /** The same, with the habits of the user's region. */
  locale: string;
  words: Words;
  day(time: string): string;
  days(first: string, last: string): string;
  moment(time: string): string;
  size(bytes: number): string;
  tenths(n: number): string;
  /** Joins those that are there. Chinese puts no space between sentences. */
  sentences(...parts: (string | false | undefined)[]): string;
  failure(error: unknown): string;
}

/** The browser knows the script that each region writes in, so zh-TW and zh-HK get zh-Hant. */
function tagsFor(wanted: string): [tag: string, locale: string] {
  try {
    const { language, script } = new Intl.Locale(wanted).maximize();
    const tag = [language, `${language}-${script}`].find((known) => Object.hasOwn(TABLES, known));
    return tag ? [tag, wanted] : ["en", "en"];
  } catch {
    return ["en", "en"];
  }
}

export function languageFor(wanted: string): Language {
  const [tag, locale] = tagsFor(wanted);
  const [words, days] = [TABLES[tag]!, new Intl.DateTimeFormat(locale, { dateStyle: "medium" })];
  return {
    tag,
    locale,
    words,
    day: (time) => days.format(new Date(time)),
    days: (first, last) => days.formatRange(new Date(first), new Date(last)),
    moment: (time) => new Date(time).toLocaleString(locale, { dateStyle: "medium", timeStyle: "short" }),
    size(bytes) {
      const [unit, size] = bytes >= 1e9 ? ["gigabyte", 1e9] : bytes >= 1e6 ? ["megabyte", 1e6] : ["kilobyte", 1e3];
      return (bytes / size).toLocaleString(locale, { style: "unit", unit, maximumFractionDigits: 1 });
    },
    tenths: (n) => n.toLocaleString(locale, { minimumFractionDigits: 1, maximumFractionDigits: 1 }),
    sentences: (...parts) => parts.filter(Boolean).join(words.space),
    failure(error) {
      const { code = "", message = String(error) } = error as { code?: string; message?: string };
      const known: Record<string, string | undefined> = words.errors;
      return known[code] || message;
    },
  };
}
