// The script of the page that `purrsist ui` serves.

import "../inspector/index.js";
import { connectMemory } from "../remote/connect.js";

async function show(): Promise<void> {
  // The token leaves the address bar, where it could be copied or kept in the history by mistake.
  if (location.hash) sessionStorage.setItem("token", location.hash.slice(1));
  history.replaceState(null, "", "/");
  const memory = await connectMemory({ url: "/", token: sessionStorage.getItem("token") ?? "none" });
  document.querySelector("purrsist-inspector")!.memory = memory;
}

Object.assign(document.body.style, { maxWidth: "60rem", margin: "auto", padding: "1rem", fontFamily: "system-ui" });
document.documentElement.style.background = "Canvas";
document.documentElement.lang = navigator.language;
addEventListener("hashchange", show);
await show();
