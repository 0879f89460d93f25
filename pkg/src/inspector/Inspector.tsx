// The tabs, the view that is chosen, and over it a record's dialog or the question before an erasure.

import type { JSX } from "preact";
import { ForgetDialog } from "./ForgetDialog.js";
import { RecordDialog } from "./RecordDialog.js";
import { type Screen, ScreenContext, type Settings, useScreen } from "./screen.js";
import { takeFile } from "./transfer.js";
import type { InspectorView } from "./types.js";
import { Connections } from "./views/Connections.js";
import { Conversations } from "./views/Conversations.js";
import { Memories } from "./views/Memories.js";
import { ProfileView } from "./views/Profile.js";
import { Storage } from "./views/Storage.js";
import { Timeline } from "./views/Timeline.js";
import { TurnContext } from "./views/TurnContext.js";

const VIEWS: Record<InspectorView, () => JSX.Element> = {
  memories: Memories,
  facts: Timeline,
  profile: ProfileView,
  conversations: Conversations,
  graph: Connections,
  context: TurnContext,
  storage: Storage,
};
const TABS = Object.keys(VIEWS) as InspectorView[];

export function Inspector({ settings, screen }: { settings: Settings; screen: Screen | undefined }): JSX.Element {
  const { tag, words } = settings.speech.value;
  return (
    <div class="inspector" lang={tag} data-theme={settings.theme.value}>
      {screen ? (
        <ScreenContext.Provider key={screen.key} value={screen}>
          <Views />
        </ScreenContext.Provider>
      ) : (
        <p class="memory-aside">{words.loading}</p>
      )}
    </div>
  );
}

const carriesFiles = (event: DragEvent) => event.dataTransfer?.types.includes("Files");

function Views(): JSX.Element {
  const screen = useScreen();
  const { words, settings, erasing, notice } = screen;
  const tab = TABS.find((name) => name === settings.view.value) ?? "memories";
  const [View, id] = [VIEWS[tab], settings.record.value];

  function moveBetweenTabs(event: KeyboardEvent): void {
    const at = TABS.indexOf(tab);
    const to = { ArrowLeft: at - 1, ArrowRight: (at + 1) % TABS.length, Home: 0, End: -1 }[event.key];
    if (to === undefined || event.altKey || event.metaKey) return;
    event.preventDefault();
    screen.show(TABS.at(to)!);
    (event.currentTarget as HTMLElement).querySelector<HTMLElement>(`#tab-${TABS.at(to)}`)?.focus();
  }
  function drop(event: DragEvent): void {
    const file = event.dataTransfer?.files[0];
    if (!file) return;
    event.preventDefault();
    takeFile(screen, file);
  }
  return (
    <div onDragOver={(event) => carriesFiles(event) && event.preventDefault()} onDrop={drop}>
      <div class="memory-tabs" role="tablist" aria-label={words.title} onKeyDown={moveBetweenTabs}>
        {TABS.map((name) => (
          <button
            key={name}
            id={`tab-${name}`}
            type="button"
            role="tab"
            aria-selected={name === tab}
            aria-controls="view"
            tabIndex={name === tab ? 0 : -1}
            onClick={() => screen.show(name)}
          >
            {words.tabs[name]}
          </button>
        ))}
      </div>
      <p class="memory-notice" role="status">
        {notice.value}
      </p>
      <div id="view" class="memory-view" role="tabpanel" tabIndex={-1} aria-labelledby={`tab-${tab}`}>
        <View />
      </div>
      {id && <RecordDialog key={id} id={id} />}
      {erasing.value && <ForgetDialog erasing={erasing.value} />}
    </div>
  );
}
