// Renders the hooks' results with whatever props a test gives, in StrictMode, and notes every render and open.
import { createElement, StrictMode } from "react";
import { createRoot } from "react-dom/client";
import { openMemory } from "purrsist";
import { MemoryProvider, useList, useMemory, useProfile, useSearch, useStatus } from "purrsist/react";

Object.assign(window, { openMemory, renders: [], opened: [] });

async function open(options) {
  const memory = await openMemory(options);
  window.opened.push(memory);
  return memory;
}

function Probe({ user, query = "" }) {
  const [list, search, profile] = [useList({ limit: 2 }), useSearch(query, { limit: 1 }), useProfile()];
  const texts = (items) => items?.map(({ text }) => text);
  const now = { user, listed: texts(list.data), found: texts(search.data?.results), needs: texts(profile.data?.needs) };
  window.renders.push(now);
  window.now = { ...now, list, search, memory: useMemory(), status: useStatus() };
  return null;
}

const root = createRoot(document.getElementById("app"));
window.unmount = () => root.unmount();
window.show = (props, more) => {
  const options = { user: props.user, embedder: false, onProgress() {}, ...more };
  root.render(
    createElement(StrictMode, null, createElement(MemoryProvider, { open, options }, createElement(Probe, props))),
  );
};
