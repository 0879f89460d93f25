// What the parts of one inspector share: the app's settings, and the state that goes with one memory.

import { computed, signal } from "@preact/signals";
import { createContext } from "preact";
import { useContext } from "preact/hooks";
import type { Erased, Filter, Item } from "../generated/types.js";
import type { ImportReport } from "../import/types.js";
import type { Memory, Stats } from "../memory.js";
import type { Description, InspectorProperties } from "./types.js";
import { type Language, languageFor } from "./words/language.js";

/** A remote memory tells of no write but its own, so its revision is asked for this often. */
const POLL_MS = 3000;

const setting = <Name extends keyof InspectorProperties>() => signal<InspectorProperties[Name] | undefined>();

export class Settings {
  readonly memory = setting<"memory">();
  readonly scope = setting<"scope">();
  readonly theme = setting<"theme">();
  readonly view = signal<InspectorProperties["view"] | undefined>("memories");
  readonly record = setting<"record">();
  readonly describe = setting<"describe">();
  readonly language = signal("en");
  readonly speech = computed(() => languageFor(this.language.value));
  /** Tells the app of a property that the user has changed. */
  readonly tell: (property: "record" | "view") => void;

  constructor(tell: Settings["tell"]) {
    this.tell = tell;
  }
}

/** An erasure that waits for the user's word. */
export interface Erasing {
  title: string;
  warning: string;
  /** For a fact: its messages can go too. */
  hasSources?: boolean;
  erase(options: { dryRun: boolean; sources: boolean }): Promise<Erased>;
  /** The record that the user chose, which the preview need not name again. */
  chosen?: string;
  onDone?(): void;
}

export interface Transfer {
  /** While it runs. An export has no `share`. */
  running?: { share?: number; cancel?(): void };
  outcome?: ImportReport | { exported: string } | "cancelled";
  error?: { cause: unknown; ofImport: boolean };
}

let screens = 0;

export class Screen {
  readonly key = ++screens;
  readonly memory: Memory;
  readonly settings: Settings;
  readonly stats = signal<Stats | undefined>();
  /** Rises when the memory has changed with no event. */
  readonly version = signal(0);
  readonly erasing = signal<Erasing | undefined>();
  readonly transfer = signal<Transfer>({});
  readonly notice = signal("");
  /** Text that was typed and not saved, by the name of its field. */
  readonly drafts = signal(new Map<string, string>());

  constructor(memory: Memory, settings: Settings) {
    [this.memory, this.settings] = [memory, settings];
  }

  get speech(): Language {
    return this.settings.speech.value;
  }

  get words(): Language["words"] {
    return this.speech.words;
  }

  /** The options with which every read sees what the inspector shows. */
  get view(): { scope: string } | { allScopes: true } {
    const scope = this.settings.scope.value;
    return scope ? { scope } : { allScopes: true };
  }

  shows({ scope }: Item): boolean {
    return !this.settings.scope.value || scope === undefined || scope === this.settings.scope.value;
  }

  describe(item: Item): Description {
    return this.settings.describe.value?.(item) ?? {};
  }

  show(view: InspectorProperties["view"]): void {
    [this.settings.view.value, this.notice.value] = [view, ""];
    this.settings.tell("view");
  }

  open(id: string | undefined): void {
    this.settings.record.value = id;
    this.settings.tell("record");
  }

  askToForget(filter: Filter, name: string, onDone?: () => void): void {
    const scope = this.settings.scope.value;
    const within = scope ? { and: [filter, { or: [{ scope }, { scope: { exists: false } }] }] } : filter;
    this.erasing.value = {
      title: this.words.forgetting.named(name),
      warning: this.words.forgetting.all,
      erase: ({ dryRun }) => this.memory.forget(within, { dryRun }),
      onDone,
    };
  }

  /** Keeps `stats` and `version` current until the returned function is called. */
  watch(): () => void {
    const state = { timer: undefined as ReturnType<typeof setTimeout> | undefined, isStopped: false, isAsking: false };
    const poll = async () => {
      if (state.isAsking) return;
      clearTimeout(state.timer);
      state.isAsking = true;
      // A view that reads says what is wrong with the memory.
      const stats = document.hidden ? undefined : await this.memory.stats().catch(() => undefined);
      state.isAsking = false;
      if (state.isStopped) return;
      const before = this.stats.peek();
      if (stats && before && stats.revision !== before.revision) this.version.value++;
      if (stats) this.stats.value = stats;
      state.timer = setTimeout(poll, POLL_MS);
    };
    const listeners = [this.memory.on("change", poll), this.memory.on("sync", poll)];
    void poll();
    return () => {
      state.isStopped = true;
      clearTimeout(state.timer);
      for (const off of listeners) off();
    };
  }
}

export const ScreenContext = createContext<Screen | undefined>(undefined);

export const useScreen = (): Screen => useContext(ScreenContext)!;
