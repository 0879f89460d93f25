// Bytes to text, for files that do not say how they are encoded.

function utf16Of(bytes: Uint8Array): string | undefined {
  if (bytes[0] === 0xff && bytes[1] === 0xfe) return "utf-16le";
  if (bytes[0] === 0xfe && bytes[1] === 0xff) return "utf-16be";
  // With no mark, spaces and line ends still give UTF-16 zero bytes, nearly all on one side of the pair.
  const zeros = (side: number) => bytes.subarray(0, 8192).filter((byte, at) => byte === 0 && at % 2 === side).length;
  const [even, odd] = [zeros(0), zeros(1)];
  if (Math.max(even, odd) < 4) return undefined;
  if (odd > even * 4) return "utf-16le";
  return even > odd * 4 ? "utf-16be" : undefined;
}

function count(text: string, pattern: RegExp): number {
  return text.match(pattern)?.length ?? 0;
}

export function decode(bytes: Uint8Array): string {
  const utf16 = utf16Of(bytes);
  if (utf16) return new TextDecoder(utf16).decode(bytes);
  const utf8 = new TextDecoder().decode(bytes);
  const firstBroken = utf8.indexOf("\ufffd");
  if (firstBroken < 0) return utf8;
  // A few broken bytes among many good characters are damage, not another encoding.
  const sample = utf8.slice(Math.max(0, firstBroken - 20_000), firstBroken + 20_000);
  if (count(sample, /\ufffd/g) * 10 < count(sample, /[\u0080-\ufffc]/g)) return utf8;
  // Western accents also decode as GB18030, but as lone characters among letters, never as runs.
  const chinese = new TextDecoder("gb18030").decode(bytes);
  return /\p{sc=Han}{4}/u.test(chinese) ? chinese : new TextDecoder("windows-1252").decode(bytes);
}
