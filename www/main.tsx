// Starts the reader.
import { render } from "preact";
import { App } from "./app/App.tsx";
import { sharePlaces } from "./devices/places.ts";
import { loadShelf } from "./library/story.ts";
import { registerOffline } from "./offline/register.ts";

render(<App />, document.getElementById("app")!);
loadShelf();
sharePlaces();
registerOffline();
