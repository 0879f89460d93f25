// "What I remember": four views of the memory, and over them the record that the route names.
import { signal } from "@preact/signals";
import { navigate, route } from "../app/state.ts";
import { remembered as words } from "../languages/words.ts";
import { Connections } from "./Connections.tsx";
import { ForgetBook } from "./ForgetBook.tsx";
import { Memories } from "./Memories.tsx";
import { RecordDialog } from "./RecordDialog.tsx";
import { Storage } from "./Storage.tsx";
import { Timeline } from "./Timeline.tsx";
import { Transfer } from "./Transfer.tsx";
import "./remembered.css";

const VIEWS = {
  memories: Memories,
  facts: Timeline,
  graph: Connections,
  keeping: () => (
    <>
      <Storage />
      <Transfer />
      <ForgetBook />
    </>
  ),
};
type Tab = keyof typeof VIEWS;
const TABS = Object.keys(VIEWS) as Tab[];

/** Outside the screen, so that a reader who follows a memory into a book comes back to the same view. */
const tab = signal<Tab>("memories");

function moveBetweenTabs(event: KeyboardEvent): void {
  const at = TABS.indexOf(tab.value);
  const to = { ArrowLeft: at - 1, ArrowRight: (at + 1) % TABS.length, Home: 0, End: -1 }[event.key];
  if (to === undefined || event.altKey || event.metaKey) return;
  event.preventDefault();
  tab.value = TABS.at(to)!;
  document.getElementById(`memory-tab-${tab.value}`)?.focus();
}

export function MemoryScreen() {
  const id = route.value.name === "memory" ? route.value.id : undefined;
  const View = VIEWS[tab.value];
  // A dialog also reports that it has closed when a link in it has already led elsewhere.
  const close = () => {
    const now = route.peek();
    if (now.name === "memory" && now.id === id) navigate({ name: "memory" });
  };
  return (
    <main class="screen memory-screen">
      <h1>{words.title}</h1>
      <p class="memory-lead">{words.lead}</p>
      <div class="memory-tabs" role="tablist" aria-label={words.title} onKeyDown={moveBetweenTabs}>
        {TABS.map((name) => (
          <button
            key={name}
            id={`memory-tab-${name}`}
            type="button"
            role="tab"
            aria-selected={name === tab.value}
            aria-controls="memory-view"
            tabIndex={name === tab.value ? 0 : -1}
            onClick={() => (tab.value = name)}
          >
            {words.tabs[name]}
          </button>
        ))}
      </div>
      <div id="memory-view" class="memory-view" role="tabpanel" aria-labelledby={`memory-tab-${tab.value}`}>
        <View />
      </div>
      {id && <RecordDialog key={id} id={id} onClose={close} />}
    </main>
  );
}
