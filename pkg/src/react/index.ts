"use client";
// `purrsist/react`: a provider, and hooks that follow a memory's changes. It imports no engine, so it serves a remote
// memory as well as a local one.

import type { DetailedHTMLProps, HTMLAttributes } from "react";
import type { InspectorElement, InspectorProperties } from "../inspector/index.js";

export { type ListRead, type Read, type Status, useList, useProfile, useRead, useSearch, useStatus } from "./hooks.js";
export { MemoryProvider, type MemoryProviderProps, useMemory } from "./provider.js";

type InspectorProps = DetailedHTMLProps<HTMLAttributes<InspectorElement>, InspectorElement> &
  Partial<InspectorProperties>;

declare module "react" {
  namespace JSX {
    interface IntrinsicElements {
      "purrsist-inspector": InspectorProps;
    }
  }
}
