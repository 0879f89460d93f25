// Makes a book's fixed type sizes follow the size that the reader chose, in the same proportions.

/** The size that a publisher takes for normal. */
const USUAL_PX = 16;
const FIXED = /^([\d.]+(px|pt|pc|in|cm|mm|q)|(x+-)?(small|large)|medium)$/i;

/** The browser converts the unit or the keyword. */
function inPixels(size: string): number {
  const probe = document.head.appendChild(document.createElement("meta"));
  probe.style.fontSize = size;
  const pixels = parseFloat(getComputedStyle(probe).fontSize);
  probe.remove();
  return pixels;
}

function* declarationsIn({ cssRules }: { cssRules?: CSSRuleList }): Generator<CSSStyleDeclaration> {
  for (const rule of cssRules ?? []) {
    const { style, styleSheet } = rule as Partial<CSSStyleRule & CSSImportRule>;
    if (style) yield style;
    yield* declarationsIn(styleSheet ?? (rule as CSSGroupingRule));
  }
}

/** A sheet that the page's policy blocked cannot be read, and has no effect either. */
function declarationsOf(sheet: CSSStyleSheet): CSSStyleDeclaration[] {
  try {
    return [...declarationsIn(sheet)];
  } catch {
    return [];
  }
}

export function scaleFixedSizes(doc: Document): void {
  const fonts = [...doc.querySelectorAll<HTMLElement>("font[size]")];
  const sizes = fonts.map((font) => doc.defaultView!.getComputedStyle(font).fontSize);
  for (const [n, { style }] of fonts.entries()) if (style) style.fontSize ||= sizes[n]!;

  const inline = [...doc.querySelectorAll<HTMLElement>("[style]")].flatMap(({ style }) => style ?? []);
  const pixels = new Map<string, number>();
  for (const style of [...[...doc.styleSheets].flatMap(declarationsOf), ...inline]) {
    for (const property of ["font-size", "line-height"]) {
      const size = style.getPropertyValue(property);
      if (!FIXED.test(size)) continue;
      if (!pixels.has(size)) pixels.set(size, inPixels(size));
      style.setProperty(property, `${pixels.get(size)! / USUAL_PX}rem`, style.getPropertyPriority(property));
    }
  }
}
