// Starts the reader.
import { render } from "preact";
import { App } from "./app/App.tsx";
import { report } from "./app/report.ts";
import { loadShelf } from "./books/shelf.ts";
import { registerOffline } from "./offline/register.ts";

render(<App />, document.getElementById("app")!);
loadShelf().catch(report);
registerOffline();
