// What a contender needs from a page: the counterpart of node.ts.

import { deleteDB, openDB } from "idb";
import type * as InNode from "./node.ts";
import { copyRows } from "./rows.ts";

type Same = typeof InNode;

export const inPage = true;
export const origin = location.origin;
export const folder = "";

export const product: Same["product"] = () => import("../../../pkg/dist/index.js");

export const builtInModel: Same["builtInModel"] = async () =>
  (await import("../../../pkg/dist/model/browser.js")).loadModel({ url: "/models/minilm/" });

export const stored: Same["stored"] = (name) => ({ user: name });

export const receiveStore: Same["receiveStore"] = async (name) => {
  await (await import("../../../pkg/wasm/engine.js")).default();
  const { indexedDbStorage } = await import("../../../pkg/dist/store/indexed-db.js");
  await deleteDB(`purrsist:${name}`);
  const store = await indexedDbStorage.open(name);
  await copyRows(origin, name, store);
  await store.close?.();
};

/** worker.ts answers. */
export const linearMemory: Same["linearMemory"] = () =>
  new Promise((resolve) => {
    const channel = new BroadcastChannel("linear memory");
    channel.addEventListener("message", ({ data }) => typeof data === "number" && resolve(data));
    channel.postMessage("?");
  });

const shelf = () => openDB("peers", 1, { upgrade: (database) => void database.createObjectStore("saved") });

export const keep: Same["keep"] = async (name, value) => void (await (await shelf()).put("saved", value, name));
export const kept: Same["kept"] = async (name) => (await shelf()).get("saved", name);
