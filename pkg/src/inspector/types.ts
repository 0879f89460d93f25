// What an app can set on the element, and ask of it.

import type { Filter, Item } from "../generated/types.js";
import type { Memory } from "../memory.js";

export type InspectorView = "memories" | "facts" | "profile" | "conversations" | "graph" | "context" | "storage";

/** What the app knows of a record, beyond its fields. */
export interface Description {
  /** Who said it, such as your assistant's name. */
  speaker?: string | undefined;
  /** Where it is from, such as a book and a chapter. By default, its `metadata.title`. */
  source?: (string | undefined)[];
  /** The words that it is about. */
  quote?: string | undefined;
  /** A sentence to show in place of the record. */
  concealed?: string | undefined;
  /** One more button in its dialog. */
  action?: { label: string; run(): unknown } | undefined;
}

export interface InspectorProperties {
  /** From `openMemory` or `connectMemory`. The element never closes it. */
  memory: Memory | undefined;
  /** Shows this scope with the unscoped records. By default, all scopes. */
  scope: string | undefined;
  /** By default, the page's `color-scheme` decides. */
  theme: "light" | "dark" | undefined;
  /** The event `viewchange` tells when the user chooses another. */
  view: InspectorView;
  /** The id of the record whose dialog is open. The event `recordchange` tells when the user opens or closes one. */
  record: string | undefined;
  describe: ((item: Item) => Description | undefined) | undefined;
}

export interface InspectorElement extends HTMLElement, InspectorProperties {
  /** Shows what the filter would erase, and erases it if the user agrees. `name` says what that is. */
  forget(filter: Filter, name: string): void;
  /** Imports a file, as if it had been dropped on the element. */
  import(file: File): void;
}
