// `purrsist/inspector`: importing it defines the element <purrsist-inspector>. On a server it does nothing.

import { defineElement } from "./element.js";
import type { InspectorElement } from "./types.js";

export type { Description, InspectorElement, InspectorProperties, InspectorView } from "./types.js";

declare global {
  interface HTMLElementTagNameMap {
    "purrsist-inspector": InspectorElement;
  }
}

if (globalThis.customElements && !customElements.get("purrsist-inspector")) defineElement("purrsist-inspector");
