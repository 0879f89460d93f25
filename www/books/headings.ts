// Which lines of a text file are the headings of its chapters.

export const HEADING_LENGTH = 80;
/** With nothing between the number and the title, only a short line is taken for a heading. */
const UNSPACED_LENGTH = 30;
/** A numbered line with less text under it is an item of a list. */
const SHORTEST_CHAPTER = 300;

const HAN_NUMBER = "[\\d０-９〇○零一二三四五六七八九十百千两兩壹贰貳叁參肆伍陆陸柒捌玖拾佰廿卅]+";
const ROMAN = "(?=[ivxlc])c{0,3}(?:xc|xl|l?x{0,3})(?:ix|iv|v?i{0,3})";
const SPELT =
  "(?:one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|first|second|third|fifth|eighth|ninth|twelfth|" +
  "last|hundred|(?:twen|thir|four|for|fif|six|seven|eigh|nine)(?:teen|ty|tieth))(?:th)?";

const MARKDOWN = /^#{1,3} /;
/** Sites put the name of the volume, or of a kind of chapter, before the number. */
const HAN_LABEL = new RegExp(
  `^(?:[^\\s，。]{1,6}\\s+)?[【〖\\[（(☆★◆■●、\\s]*(第\\s*${HAN_NUMBER}\\s*[章回卷节節部篇集幕话話]|卷之?${HAN_NUMBER})(.*)`,
);
const HAN_NAME = new RegExp(
  "^(?:正文\\s+)?[【〖\\[]?(楔\\s*子|引\\s*[子言]|前\\s*言|(?:[自原代]|.者|.{2}版|推[荐薦])?序\\s*[章言幕曲文]?|[终終]\\s*章|" +
    "尾\\s*[声聲]|(?:[译譯])?[后後]\\s*[记記]|跋|大?[结結]局|番外篇?|外[传傳]|附[录錄]|致[谢謝]|(?:[内內]容|作[者品])[简簡]介|" +
    `完[本结結]感言|幕[间間]|閑話|プロローグ|エピローグ|まえがき|あとがき)(?:之?${HAN_NUMBER})?(?:$|[\\s:：、·・—－（(「】〗\\]])`,
);
const LATIN_LABEL = new RegExp(
  `^((?:chapter|chap\\.|ch\\.|part|book|volume|vol\\.|act|stave|canto|letter|episode)\\s*(?:the )?` +
    `(?:\\d+|${ROMAN}|${SPELT}(?:[- ]${SPELT})*))\\b(.*)`,
  "i",
);
const LATIN_NAME =
  /^(prologue|epilogue|preface|foreword|afterword|introduction|conclusion|interlude|postscript|appendix|glossary|dedication|acknowledge?ments|about the author|(?:author|translator)['’]s (?:note|preface))\b(.*)/i;
const BARE_NUMBER = new RegExp(
  `^[（(]?(?:${HAN_NUMBER}|${ROMAN.toUpperCase()})[）)]?(?:[.．、]?|[.．、\\s]\\s*[^\\p{Ll}\\s][^，。]{0,40}(?<![.,]))$`,
  "u",
);

/** What a heading calls itself, such as "chapter 3". */
function labelOf(line: string): { label: string; isNumbered: boolean } | undefined {
  const [, han, title = ""] = HAN_LABEL.exec(line) ?? [];
  const isApart = /^($|[\s:：、.．·・—－（(「《】〗\]）)])/.test(title) && !/，.*。$/.test(title);
  const isUnspaced = line.length <= UNSPACED_LENGTH && !/[，。；：“”]|[…—」]$/.test(title);
  if (han && (isApart || isUnspaced)) return { label: han, isNumbered: true };

  const numbered = LATIN_LABEL.exec(line);
  const [, latin, rest = ""] = numbered ?? LATIN_NAME.exec(line) ?? [];
  // A sentence goes on in small letters: "Chapter three was dull."
  if (latin && (numbered || /^\p{Lu}/u.test(line)) && /^(\s*[.:]?$|\s*[.:–—-]|\s+[\p{Lu}\d(["“‘])/u.test(rest)) {
    return { label: latin.toLowerCase(), isNumbered: numbered !== null };
  }
  const name = line.endsWith("。") ? undefined : HAN_NAME.exec(line)?.[1];
  return name ? { label: name, isNumbered: false } : undefined;
}

export const isHeading = (line: string) => line.length <= HEADING_LENGTH && (MARKDOWN.test(line) || !!labelOf(line));

export const withoutMarkdown = (heading: string) => heading.replace(MARKDOWN, "");

/** The numbers of the lines that are headings. A line for which `runsOn` holds is in the middle of a paragraph. */
export function findHeadings(lines: string[], runsOn: (n: number) => boolean): Set<number> {
  const free = [...lines.keys()].filter((n) => lines[n] && lines[n].length <= HEADING_LENGTH && !runsOn(n));
  const lengthUnder = (n: number, next = lines.length) => lines.slice(n + 1, next).join("").length;

  const named = free.filter((n) => isHeading(lines[n]!));
  const labels = named.map((n) => labelOf(lines[n]!));
  const lastWith = new Map(labels.map((found, at) => [found?.label, at]));
  // A table of contents repeats the headings, with no text between them.
  const isListed = (n: number, at: number) =>
    labels[at] && lastWith.get(labels[at].label) !== at && lengthUnder(n, named[at + 1]) === 0;
  const headings = named.filter((n, at) => MARKDOWN.test(lines[n]!) || !isListed(n, at));
  if (named.filter((n, at) => labels[at]?.isNumbered || MARKDOWN.test(lines[n]!)).length > 2) return new Set(headings);

  // Some books only number their chapters: "XIV.", "056 她回来了".
  const bare = free.filter((n) => BARE_NUMBER.test(lines[n]!));
  const chapters = bare.filter((n, at) => lengthUnder(n, bare[at + 1]) >= SHORTEST_CHAPTER);
  return new Set(chapters.length > 2 ? [...headings, ...chapters] : headings);
}
