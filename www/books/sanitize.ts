// Makes a section of a book safe to show.
//
// Content security policies are what stop scripts and requests: the page's, which a frame inherits, and a narrower one
// that is put in each section. Markup is removed as well, since no policy covers a preconnect or a DNS prefetch.

export const XHTML = "application/xhtml+xml";
const XHTML_NS = "http://www.w3.org/1999/xhtml";
const XLINK_NS = "http://www.w3.org/1999/xlink";

const POLICY =
  "default-src 'none'; style-src blob: 'unsafe-inline'; img-src blob: data:; font-src blob: data:; media-src blob:";
const REMOVED = 'script, iframe, frame, embed, base, meta[http-equiv], link:not([rel="stylesheet" i][href^="blob:"])';
const UNWRAPPED = "object, form, noscript";

/** Many books are not the XML that they claim to be. Those are read as HTML, as the renderer reads them. */
function parse(source: string, type: string): Document {
  const parser = new DOMParser();
  if (type === "text/html") return parser.parseFromString(source, type);
  const doc = parser.parseFromString(source, XHTML);
  const root = doc.documentElement;
  if (doc.querySelector("parsererror") || !root.namespaceURI) return parser.parseFromString(source, "text/html");
  if (doc.body) return doc;
  // An SVG page has no body to lay out.
  const wrapper = parser.parseFromString(`<html xmlns="${XHTML_NS}"><head/><body style="margin:0"/></html>`, XHTML);
  const [, , width, height] = root.getAttribute("viewBox")?.split(/[\s,]+/) ?? [];
  if (height) addMeta(wrapper, { name: "viewport", content: `width=${width},height=${height}` });
  wrapper.body.append(root);
  return wrapper;
}

function addMeta(doc: Document, attributes: Record<string, string>): void {
  const meta = doc.createElementNS(XHTML_NS, "meta");
  for (const [name, value] of Object.entries(attributes)) meta.setAttribute(name, value);
  const head = doc.head ?? doc.createElementNS(XHTML_NS, "head");
  head.prepend(meta);
  // A policy governs only what follows it.
  doc.documentElement.prepend(head);
}

/** A section as an inert document, with the same text as it has on the screen. */
export function parseSection(source: string, type: string): Document {
  const doc = parse(source, type);
  for (const element of doc.querySelectorAll(REMOVED)) element.remove();
  for (const element of doc.querySelectorAll(UNWRAPPED)) element.replaceWith(...element.childNodes);
  return doc;
}

/** Where a link of a sanitized section leads. */
export function linkTarget(link: Element): string | null {
  return link.getAttribute("data-link");
}

export function sanitize(source: string, type: string): { data: string; type: string } {
  const doc = parseSection(source, type);
  for (const element of doc.querySelectorAll("*")) {
    for (const name of element.getAttributeNames()) {
      if (/^(on|ping$|target$|autofocus$|autoplay$|data-link$)/i.test(name)) element.removeAttribute(name);
    }
  }
  // Browsers connect to a link's host as soon as the pointer is on it.
  for (const link of doc.querySelectorAll("a[*|href], area[href]")) {
    link.setAttribute("data-link", link.getAttribute("href") ?? link.getAttributeNS(XLINK_NS, "href") ?? "");
    link.removeAttributeNS(XLINK_NS, "href");
    link.setAttribute("href", "#");
  }
  addMeta(doc, { "http-equiv": "Content-Security-Policy", content: POLICY });
  return doc.contentType === "text/html"
    ? { data: `<!doctype html>${doc.documentElement.outerHTML}`, type: "text/html;charset=utf-8" }
    : { data: new XMLSerializer().serializeToString(doc.documentElement), type: XHTML };
}
