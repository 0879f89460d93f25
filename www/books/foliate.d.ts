// The parts of foliate-js that the reader uses. It ships no types.
//
// The package on npm is not a release by the project's author, and it differs from the project's repository. So its
// version is pinned, and only these modules are bundled. None of them makes a request. Read them again on an upgrade.

declare module "foliate-js/epub.js" {
  export interface Files {
    loadText(name: string): Promise<string | null>;
    loadBlob(name: string): Promise<Blob | null>;
    getSize(name: string): number;
  }
  export interface Target {
    index: number;
    anchor?: (doc: Document) => Range | Element | number | null;
  }
  export interface TocItem {
    label?: string;
    href?: string | null;
    subitems?: TocItem[] | null;
  }
  export interface Section {
    id: string;
    cfi: string;
    size: number;
    linear?: string | null;
    resolveHref(href: string): string;
  }
  /** Text, or the same text by language. */
  export type Localized = string | Record<string, string>;
  export type Contributor = Localized | { name: Localized };
  export class EPUB {
    constructor(files: Files);
    init(): Promise<this>;
    loadText: Files["loadText"];
    sections: Section[];
    toc?: TocItem[] | null;
    dir?: string | null;
    metadata: { title?: Localized; author?: Contributor | Contributor[]; language?: string | string[] };
    rendition?: { layout?: string; spread?: string };
    resources: { getItemByHref(href: string): { mediaType: string } | undefined };
    /** Raises "data" with each resource, before it is given a URL. */
    transformTarget: EventTarget;
    resolveHref(href: string): Target | null;
    resolveCFI(cfi: string): Target;
    getCover(): Promise<Blob | null>;
    destroy(): void;
  }
}

declare module "foliate-js/epubcfi.js" {
  export function fromRange(range: Range): string;
  export function joinIndir(...parts: string[]): string;
}

declare module "foliate-js/paginator.js" {
  import type { EPUB, Target } from "foliate-js/epub.js";
  export class Paginator extends HTMLElement {
    open(book: EPUB): void;
    goTo(target: Target): Promise<void>;
    next(): Promise<void>;
    prev(): Promise<void>;
    getContents(): { doc: Document | null }[];
    destroy(): void;
  }
}

declare module "foliate-js/fixed-layout.js" {
  export { Paginator as FixedLayout } from "foliate-js/paginator.js";
}
