// "What I remember": the package's inspector, with what only the reader knows of a record and of this device.
import { signal } from "@preact/signals";
import { render } from "preact";
import { useEffect, useLayoutEffect, useRef } from "preact/hooks";
import "purrsist/inspector";
import { getMemory, memory } from "../app/memory.ts";
import { report } from "../app/report.ts";
import { hrefOf, navigate, route } from "../app/state.ts";
import { link } from "../devices/link.ts";
import { locale } from "../languages/choice.ts";
import { remembered as words } from "../languages/words.ts";
import { noticeText } from "../model/offer.ts";
import { endpoint } from "../settings/endpoint.ts";
import { describe } from "./describe.ts";
import { ForgetBook } from "./ForgetBook.tsx";
import { Storage } from "./Storage.tsx";
import "./remembered.css";

/** One element for the whole visit, so that its view, its drafts and an import outlive a trip into a book. */
const inspector = Object.assign(document.createElement("purrsist-inspector"), { describe });
const view = signal(inspector.view);
inspector.addEventListener("viewchange", () => (view.value = inspector.view));
inspector.addEventListener("recordchange", () => navigate({ name: "memory", id: inspector.record }));
inspector.addEventListener("input", (event) => noticeText((event.composedPath()[0] as HTMLInputElement).value));

function Slots() {
  return (
    <>
      <a slot="empty" class="button" href={hrefOf({ name: "library" })}>
        {words.toLibrary}
      </a>
      {!endpoint.value && (
        <a slot="no-facts" class="button" href={hrefOf({ name: "settings" })}>
          {words.toSettings}
        </a>
      )}
      {view.value === "storage" && (
        <>
          <Storage />
          <ForgetBook onForget={(id, title) => inspector.forget({ document: id }, title)} />
        </>
      )}
    </>
  );
}

export function MemoryScreen() {
  const screen = useRef<HTMLElement>(null);
  const record = route.value.name === "memory" ? route.value.id : undefined;
  const properties = { memory: memory.value, lang: locale.value, record };
  useLayoutEffect(() => void Object.assign(inspector, properties));
  useEffect(() => void getMemory().catch(report), []);
  useLayoutEffect(() => {
    screen.current!.append(inspector);
    render(<Slots />, inspector);
    return () => render(null, inspector);
  }, []);
  useLayoutEffect(() => {
    // A file that is dropped beside the inspector is meant for it too. The browser would leave the page to show it.
    const pass = (event: DragEvent) => {
      if (event.defaultPrevented || !event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      const [file] = event.dataTransfer.files;
      if (file) inspector.import(file);
    };
    const left = new AbortController();
    for (const type of ["dragover", "drop"] as const) addEventListener(type, pass, { signal: left.signal });
    return () => left.abort();
  }, []);
  return (
    <main ref={screen} class="screen memory-screen">
      <h1>{words.title}</h1>
      <p class="memory-aside">{link.value?.relay ? words.leadSynced : words.lead}</p>
    </main>
  );
}
