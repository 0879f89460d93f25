// How format 1 laid out a text file. A book that was read this way keeps it, or its place and marks would shift.
import type { Line, TextLayout } from "./text-layout.ts";

const HEADINGS = [
  /^#{1,3} /,
  /^(chapter|part|book) (\d+|[ivxlc]+)([.:]|$| [-–—])/i,
  /^第[\d０-９〇零一二三四五六七八九十百千两兩]+[章回卷节節]([\s:：、]|$)/,
];

const isHeading = (line: string) => line.length <= 80 && HEADINGS.some((pattern) => pattern.test(line));

function isWrapped(lines: string[]): boolean {
  const sample = lines.slice(0, 2000);
  const broken = sample.filter((line, at) => line.length > 50 && sample[at + 1] && !/[.!?。！？"”」]$/.test(line));
  const long = sample.filter((line) => line.length > 100);
  return sample.includes("") && broken.length > long.length * 10;
}

export function layOutAsFormat1(indented: string[]): TextLayout {
  const all = indented.map((line) => line.trim());
  const [first = "", second] = all;
  const title = first.length <= 80 && second === "" && !isHeading(first) && !/[.。]$/.test(first) ? first : "";
  const texts = title ? all.slice(1) : all;
  const wrapped = isWrapped(texts);
  const lines = texts.map((text, n): Line => {
    if (isHeading(text)) return { text: text.replace(/^#+ /, ""), isHeading: true };
    const above = texts[n - 1];
    return { text, isHeading: false, glue: wrapped && above && !isHeading(above) ? " " : undefined };
  });
  return { title, lines };
}
