// Finds the lines of a text file that were broken only to fit a width.

/** In columns, where an East Asian character takes two. Outside these, lines are verse or whole paragraphs. */
const WIDTHS = { least: 36, most: 160 };
/** A word that did not fit leaves a line this much of the width, or more. */
const FULL = 0.7;
const SAMPLE_LINES = 4000;

const WIDE = /[\u2e80-\ud7a3\uf900-\ufaff\uff00-\uff60]/g;
const UNSPACED = /[\u2e80-\u9fff\uf900-\ufaff\uff00-\uff60]/;
const ENDS_SENTENCE = /[.!?:。！？：…—"”’」』）)]\s*$/;

const widthOf = (line: string) => line.trimEnd().replace(WIDE, "  ").length;

/** The width at which the lines were broken, if they were. */
function wrappedAt(all: string[]): number | undefined {
  const lines = all.slice(0, SAMPLE_LINES);
  const widths = lines.map(widthOf).filter(Boolean);
  const width = widths.toSorted((a, b) => a - b)[Math.floor(widths.length * 0.95)] ?? 0;
  if (width < WIDTHS.least || width > WIDTHS.most) return undefined;
  const full = [...lines.keys()].filter((n) => widthOf(lines[n]!) >= width * FULL);
  // Verse also stops in mid-sentence, but goes on with a capital.
  const broken = full.filter((n) => !ENDS_SENTENCE.test(lines[n]!) && /^\s*[^\s\p{Lu}]/u.test(lines[n + 1] ?? ""));
  return broken.length > full.length / 3 ? width : undefined;
}

/** Tells, of the number of a line, whether it goes on with the paragraph above. The lines keep their indents. */
export function findRunOns(lines: string[]): (n: number) => boolean {
  const width = wrappedAt(lines);
  return (n) => {
    const [above = "", line = ""] = [lines[n - 1], lines[n]];
    if (!width || !line.trim() || widthOf(above) < width * FULL) return false;
    return !(/^\s/.test(line) && ENDS_SENTENCE.test(above));
  };
}

/** What stands for the break between two lines. Chinese and Japanese have no spaces. */
export const glueBetween = (above: string, line: string) =>
  UNSPACED.test(above.slice(-2) + line.slice(0, 2)) ? "" : " ";
