// Finds the lines of a text file that were broken only to fit a width.

/** In columns, where an East Asian character takes two. Outside these, lines are verse or whole paragraphs. */
const WIDTHS = { least: 36, most: 160 };
/** A word that did not fit leaves a line this much of the width, or more. */
const FULL = 0.7;
const SAMPLE_LINES = 4000;

const WIDE = /[\u2e80-\ud7a3\uf900-\ufaff\uff00-\uff60]/g;
const UNSPACED = /[\u2e80-\u9fff\uf900-\ufaff\uff00-\uff60]/;

export const endsSentence = (line: string) => /[.!?:。！？：…—"”’」』）)]$/.test(line.trimEnd());

const widthOf = (line: string) => line.trimEnd().replace(WIDE, "  ").length;
const indentOf = (line: string) => line.length - line.trimStart().length;
const quantile = (values: number[], share: number) =>
  values.toSorted((a, b) => a - b)[Math.floor(values.length * share)] ?? 0;

/** The width at which the lines were broken, if they were, and the margin to their left. */
function wrappingOf(all: string[]): { width: number; margin: number } | undefined {
  const lines = all.slice(0, SAMPLE_LINES);
  const width = quantile(lines.map(widthOf).filter(Boolean), 0.95);
  if (width < WIDTHS.least || width > WIDTHS.most) return undefined;
  const full = [...lines.keys()].filter((n) => widthOf(lines[n]!) >= width * FULL);
  // Verse also stops in mid-sentence, but at a comma, or it goes on with a capital.
  const broken = full.filter(
    (n) =>
      !endsSentence(lines[n]!) && !/[,;，；]$/.test(lines[n]!.trimEnd()) && /^\s*[^\s\p{Lu}]/u.test(lines[n + 1] ?? ""),
  );
  if (broken.length <= full.length / 3) return undefined;
  return {
    width,
    margin: quantile(
      broken.map((n) => indentOf(lines[n + 1]!)),
      0.5,
    ),
  };
}

/** Tells, of the number of a line, whether it goes on with the paragraph above. The lines keep their indents. */
export function findRunOns(lines: string[]): (n: number) => boolean {
  const wrapping = wrappingOf(lines);
  return (n) => {
    const [above = "", line = ""] = [lines[n - 1], lines[n]];
    if (!wrapping || !line.trim() || widthOf(above) < wrapping.width * FULL) return false;
    return !(indentOf(line) > wrapping.margin && endsSentence(above));
  };
}

/** What stands for the break between two lines. Chinese and Japanese have no spaces. */
export const glueBetween = (above: string, line: string) =>
  UNSPACED.test(above.slice(-2) + line.slice(0, 2)) ? "" : " ";
