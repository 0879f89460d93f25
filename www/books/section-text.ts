// The text of a section, and the way between its offsets and its nodes. The index and the page both count with this,
// so a position means the same to both.

/** Ruby readings are left out, or they would split the words that they explain. */
const UNREAD = new Set(["style", "script", "rt", "rp", "title", "desc", "template"]);
const BLOCKS =
  /^(p|div|h[1-6]|li|dt|dd|tr|td|th|br|hr|pre|blockquote|section|article|aside|header|footer|figure|figcaption)$/;

export class SectionText {
  readonly text: string;
  readonly #doc: Document;
  readonly #runs: { node: Text; start: number }[] = [];

  constructor(doc: Document) {
    this.#doc = doc;
    let text = "";
    let lineEnded = true;
    const endLine = (node: Node) => {
      if (lineEnded || !BLOCKS.test((node as Element).localName ?? "")) return;
      text += "\n";
      lineEnded = true;
    };
    // A loop, because a book can nest deeper than the stack.
    for (let node: Node | null = doc.body?.firstChild ?? null; node;) {
      endLine(node);
      if (node.nodeType === Node.TEXT_NODE || node.nodeType === Node.CDATA_SECTION_NODE) {
        const { data } = node as Text;
        if (!lineEnded || data.trim()) {
          this.#runs.push({ node: node as Text, start: text.length });
          text += data.replace(/[\n\r\t]/g, " ");
          lineEnded = false;
        }
      }
      let next: Node | null = UNREAD.has((node as Element).localName) ? null : node.firstChild;
      for (let left: Node | null = node; !next && left && left !== doc.body; left = left.parentNode) {
        endLine(left);
        next = left.nextSibling;
      }
      node = next;
    }
    this.text = text.trimEnd();
  }

  /** How many runs, from the first, pass the test. */
  #countRuns(passes: (run: { node: Text; start: number }) => boolean): number {
    let [low, high] = [0, this.#runs.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (passes(this.#runs[middle]!)) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  offsetAt(container: Node, offset: number): number {
    const point = this.#doc.createRange();
    point.setStart(container, offset);
    const run = this.#runs[this.#countRuns(({ node }) => point.comparePoint(node, 0) <= 0) - 1];
    const found = run ? run.start + (run.node === container ? offset : run.node.length) : 0;
    return Math.min(found, this.text.length);
  }

  offsetsOf(range: Range): [start: number, end: number] {
    return [this.offsetAt(range.startContainer, range.startOffset), this.offsetAt(range.endContainer, range.endOffset)];
  }

  rangeOf(start: number, end: number): Range | undefined {
    const first = this.#runs[this.#countRuns((run) => run.start <= start) - 1];
    const last = this.#runs[this.#countRuns((run) => run.start < end) - 1];
    if (!first || !last) return undefined;
    const range = this.#doc.createRange();
    range.setStart(first.node, Math.min(start - first.start, first.node.length));
    range.setEnd(last.node, Math.min(end - last.start, last.node.length));
    return range;
  }

  /** The text between two offsets, spaced as a page shows it. */
  quote(start: number, end: number): string {
    return this.text.slice(start, end).replace(/ +/g, " ").trim();
  }
}
