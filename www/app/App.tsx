// The frame around the screens: the masthead, the screen that the route names, and notices.
import { useEffect, useRef } from "preact/hooks";
import { Cat } from "../cat/Cat.tsx";
import { app as words } from "../languages/words.ts";
import { DropZone } from "../library/DropZone.tsx";
import { LibraryScreen } from "../library/LibraryScreen.tsx";
import { ModelOffer } from "../model/ModelOffer.tsx";
import { ReadingScreen } from "../reading/ReadingScreen.tsx";
import { MemoryScreen } from "../remembered/MemoryScreen.tsx";
import { SettingsScreen } from "../settings/SettingsScreen.tsx";
import "./app.css";
import { hrefOf, route } from "./state.ts";
import { Toast } from "./Toast.tsx";

const SCREENS = { library: LibraryScreen, memory: MemoryScreen, settings: SettingsScreen };
type ScreenName = keyof typeof SCREENS;

function Framed({ name }: { name: ScreenName }) {
  const Screen = SCREENS[name];
  const home = useRef<HTMLElement>(null);
  const title = `${words.screens[name]} · ${words.name}`;
  useEffect(() => void (document.title = title), [title]);
  useEffect(() => {
    // Leaving a book takes away the element that had the focus.
    if (document.activeElement === document.body) home.current?.focus({ preventScroll: true });
  }, [name]);
  return (
    <>
      <header class="masthead" ref={home} tabIndex={-1}>
        <span class="masthead-name">
          <Cat size={34} />
          <span>{words.name}</span>
        </span>
        <nav aria-label={words.navigation}>
          {(Object.keys(SCREENS) as ScreenName[]).map((to) => (
            <a key={to} href={hrefOf({ name: to })} aria-current={to === name ? "page" : undefined}>
              {words.screens[to]}
            </a>
          ))}
        </nav>
      </header>
      {name !== "settings" && <ModelOffer />}
      <Screen />
    </>
  );
}

export function App() {
  const now = route.value;
  return (
    <>
      {now.name === "read" ? <ReadingScreen key={now.book} id={now.book} /> : <Framed name={now.name} />}
      <DropZone />
      <Toast />
    </>
  );
}
