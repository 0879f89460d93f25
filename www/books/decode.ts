// Bytes to text, for files that do not say how they are encoded.
//
// `chardet` tells the older encodings apart. Unicode is recognised before it is asked, because it knows no UTF-16
// without a mark, and takes UTF-8 for something else when a book has few accents or one broken byte.
import { getBOMEncoding } from "@exodus/bytes/encoding-lite.js";
import { analyse } from "chardet";

/** How much is judged on each side of the first doubtful byte. `chardet` needs about 0.3 s for a megabyte. */
const SAMPLE = 20_000;
/** What `chardet` gives an encoding that the bytes allow, when they are too few to tell more. */
const MERELY_POSSIBLE = 10;
/** Guesses that were ruled out already, or that `TextDecoder` does not know. */
const UNUSABLE = /^(UTF|ASCII|ISO-2022)/;
const EAST_ASIAN = /^(Big5|EUC|GB18030|Shift_JIS)/;

/** Spaces and line ends give UTF-16 zero bytes, nearly all on one side of the pair. */
function unmarkedUtf16(bytes: Uint8Array): string | undefined {
  const zeros = (side: number) => bytes.subarray(0, 8192).filter((byte, at) => byte === 0 && at % 2 === side).length;
  const [even, odd] = [zeros(0), zeros(1)];
  if (Math.max(even, odd) < 4) return undefined;
  if (odd > even * 4) return "utf-16le";
  return even > odd * 4 ? "utf-16be" : undefined;
}

/** A few broken bytes among many good characters are damage, not another encoding. */
function isUtf8(text: string): boolean {
  const fault = text.indexOf("\ufffd");
  const sample = text.slice(Math.max(0, fault - SAMPLE), fault + SAMPLE);
  const count = (pattern: RegExp) => sample.match(pattern)?.length ?? 0;
  return fault < 0 || count(/\ufffd/g) * 10 < count(/[\u0080-\ufffc]/g);
}

function olderEncoding(bytes: Uint8Array): string {
  const first = bytes.findIndex((byte) => byte > 0x7f);
  const sample = bytes.subarray(Math.max(0, first - SAMPLE), first + SAMPLE);
  const guesses = analyse(sample).filter(({ name }) => !UNUSABLE.test(name));
  const likely = guesses.filter(({ confidence }) => confidence > MERELY_POSSIBLE).map(({ name }) => name);
  // `chardet` overlooks a few Chinese words among markup or English, as on a title page. Western accents also
  // decode as GB18030, but as lone characters among letters, never as runs.
  const mayBeChinese = guesses.some(({ name }) => name === "GB18030");
  if (mayBeChinese && /\p{sc=Han}{4}/u.test(new TextDecoder("gb18030").decode(sample))) {
    return likely.find((name) => EAST_ASIAN.test(name)) ?? "gb18030";
  }
  return likely[0] ?? "windows-1252";
}

export function decode(bytes: Uint8Array): string {
  const unicode = getBOMEncoding(bytes) ?? unmarkedUtf16(bytes);
  const text = new TextDecoder(unicode).decode(bytes);
  return unicode || isUtf8(text) ? text : new TextDecoder(olderEncoding(bytes)).decode(bytes);
}
