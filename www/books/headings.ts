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
  `^(?:([^\\s，。]{1,6})\\s+)?[【〖\\[（(☆★◆■●、\\s]*(第\\s*${HAN_NUMBER}\\s*([章回卷节節部篇集幕话話])|卷之?${HAN_NUMBER})(.*)`,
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

interface Label {
  /** What a heading calls itself, such as "chapter 3". */
  name: string;
  /** What it counts, such as "chapter" or "章". A preface counts nothing. */
  unit?: string;
  /** Prose may begin this way too: "第二节课是数学". */
  isDoubtful?: boolean;
}

/** These hold chapters. */
const VOLUME = /^(part|book|vol|[卷部篇])/;

function labelOf(line: string): Label | undefined {
  const [, prefix, han, unit = "卷", title = ""] = HAN_LABEL.exec(line) ?? [];
  const isApart = /^($|[\s:：、.．·・—－（(「《】〗\]）)])/.test(title);
  const isUnspaced = line.length <= UNSPACED_LENGTH && !/[。；：“”]|[，…—」]$/.test(title);
  if (han && (isApart || isUnspaced)) {
    return { name: han, unit, isDoubtful: !isApart || title.endsWith("。") || /^(?!第|正文)./.test(prefix ?? "") };
  }

  const numbered = LATIN_LABEL.exec(line);
  const [, latin, rest = ""] = numbered ?? LATIN_NAME.exec(line) ?? [];
  // A sentence goes on in small letters: "Chapter three was dull."
  if (latin && (numbered || /^\p{Lu}/u.test(line)) && /^(\s*[.:]?$|\s*[.:–—-]|\s+[\p{Lu}\d(["“‘])/u.test(rest)) {
    const name = latin.toLowerCase();
    return { name, unit: numbered ? /^[a-z]+/.exec(name)![0] : undefined };
  }
  const name = line.endsWith("。") ? undefined : HAN_NAME.exec(line)?.[1];
  return name ? { name } : undefined;
}

export const mayBeHeading = (line: string) => line.length <= HEADING_LENGTH && (MARKDOWN.test(line) || !!labelOf(line));

export const withoutMarkdown = (heading: string) => heading.replace(MARKDOWN, "");

/** A doubtful heading stands if it counts what most of the book's do, and no other heading surely has its number. */
function believed<Found extends Label>(all: Found[]): Found[] {
  const counts = new Map<string | undefined, number>();
  for (const { unit } of all) if (unit) counts.set(unit, (counts.get(unit) ?? 0) + 1);
  const most = Math.max(2, ...counts.values());
  const sure = new Set(all.filter(({ isDoubtful }) => !isDoubtful).map(({ name }) => name));
  return all.filter(({ name, unit, isDoubtful }) => !isDoubtful || (counts.get(unit) === most && !sure.has(name)));
}

/** The numbers of the lines that are headings. A line for which `runsOn` holds is in the middle of a sentence. */
export function findHeadings(lines: string[], runsOn: (n: number) => boolean): Set<number> {
  const free = [...lines.keys()].filter((n) => lines[n] && lines[n].length <= HEADING_LENGTH && !runsOn(n));
  const lengthUnder = (n: number, next = lines.length) => lines.slice(n + 1, next).join("").length;

  const marked = free.filter((n) => MARKDOWN.test(lines[n]!));
  const labelled = believed(
    free.flatMap((n) => {
      const label = MARKDOWN.test(lines[n]!) ? undefined : labelOf(lines[n]!);
      return label ? { ...label, n } : [];
    }),
  );
  // A table of contents has the headings once more, with at most a title under each.
  const lastWith = new Map(labelled.map(({ name, n }) => [name, n]));
  const isListed = ({ name, n }: { name: string; n: number }, at: number) =>
    lastWith.get(name) !== n && lengthUnder(n, labelled[at + 1]?.n) <= HEADING_LENGTH;
  const headings = [...marked, ...labelled.filter((found, at) => !isListed(found, at)).map(({ n }) => n)];
  if (marked.length + labelled.filter(({ unit }) => unit && !VOLUME.test(unit)).length > 2) return new Set(headings);

  // Some books only number their chapters: "XIV.", "056 她回来了".
  const bare = free.filter((n) => BARE_NUMBER.test(lines[n]!));
  const chapters = bare.filter((n, at) => lengthUnder(n, bare[at + 1]) >= SHORTEST_CHAPTER);
  return new Set(chapters.length > 2 ? [...headings, ...chapters] : headings);
}
