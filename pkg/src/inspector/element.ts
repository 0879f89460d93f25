// The custom element: its properties, its styles, and drawing the screen into its shadow root.

import { effect } from "@preact/signals";
import { createElement, render } from "preact";
import type { Filter } from "../generated/types.js";
import base from "./base.css";
import { Inspector } from "./Inspector.js";
import { Screen, Settings } from "./screen.js";
import { takeFile } from "./transfer.js";
import views from "./views.css";

const PROPERTIES = ["memory", "scope", "theme", "view", "record", "describe"] as const;

export function defineElement(name: string): void {
  // A constructed sheet is shared by all the elements, and needs no leave from a Content-Security-Policy.
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(base + views);

  class InspectorElement extends HTMLElement {
    static observedAttributes = ["lang", "scope", "theme", "view"];
    readonly #settings = new Settings((property) =>
      this.dispatchEvent(new Event(`${property}change`, { bubbles: true })),
    );
    readonly #root = this.attachShadow({ mode: "open" });
    /** It outlives a removal from the page, and with it an import that is under way. */
    #screen: Screen | undefined;
    #stop: (() => void) | undefined;

    static {
      for (const property of PROPERTIES) {
        Object.defineProperty(this.prototype, property, {
          get(this: InspectorElement) {
            return this.#settings[property].value;
          },
          set(this: InspectorElement, value: never) {
            this.#settings[property].value = value;
          },
        });
      }
    }

    constructor() {
      super();
      this.#root.adoptedStyleSheets = [sheet];
      // What was set before the element was defined hides the accessors.
      for (const property of PROPERTIES.filter((own) => Object.hasOwn(this, own))) {
        const value = Reflect.get(this, property);
        Reflect.deleteProperty(this, property);
        Reflect.set(this, property, value);
      }
    }

    connectedCallback(): void {
      this.#readLanguage();
      this.#stop = effect(() => {
        const memory = this.#settings.memory.value ?? undefined;
        if (memory !== this.#screen?.memory) this.#screen = memory && new Screen(memory, this.#settings);
        const screen = this.#screen;
        queueMicrotask(() => this.#draw());
        return screen?.watch();
      });
    }

    disconnectedCallback(): void {
      this.#stop?.();
      render(null, this.#root);
    }

    attributeChangedCallback(attribute: string, _: string | null, value: string | null): void {
      if (attribute === "lang") this.#readLanguage();
      else Reflect.set(this, attribute, value ?? undefined);
    }

    forget(filter: Filter, what: string): void {
      this.#screen?.askToForget(filter, what);
    }

    import(file: File): void {
      if (this.#screen) takeFile(this.#screen, file);
    }

    #readLanguage(): void {
      this.#settings.language.value = this.closest("[lang]")?.getAttribute("lang") || navigator.language;
    }

    #draw(): void {
      if (!this.isConnected) return;
      render(createElement(Inspector, { settings: this.#settings, screen: this.#screen }), this.#root);
    }
  }
  customElements.define(name, InspectorElement);
}
