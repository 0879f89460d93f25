// An app's own Worker, for the tests of the Durable Object. A request is a JSON array: an action and its arguments.
import { DurableObject } from "cloudflare:workers";
import { deleteUser, getMemory } from "purrsist/cloudflare";
import { createApi } from "../../../pkg/dist/api.js";
import { spend } from "../../../pkg/dist/cloudflare/client.js";
import { loadModel } from "../../../pkg/dist/cloudflare/object/model.js";
import { ObjectStore } from "../../../pkg/dist/cloudflare/object/store.js";
import { localHost } from "../../../pkg/dist/host/host.js";
import { heapBytes, initSync } from "../../../pkg/wasm/engine.js";
import engineModule from "../../../pkg/wasm/engine_bg.wasm";
import { initSync as startShards } from "../../../pkg/wasm/shards.js";
import { failsEachWrite, followsReference } from "../../support/reference.js";
import { runStoreCase } from "../../support/store-suite.js";

export { PurrsistDirectory, PurrsistMemory } from "purrsist/cloudflare";

const platform = { loadEngine: async () => initSync({ module: engineModule }), nextTask: () => scheduler.wait(0) };
const { openMemory } = createApi(() => localHost(platform));

export class StoreSuite extends DurableObject {
  run(name) {
    return runStoreCase(name, () => new ObjectStore(this.ctx.storage));
  }

  failEachWrite(failure) {
    return failsEachWrite(openMemory, new ObjectStore(this.ctx.storage), failure);
  }

  followReference(seed, steps) {
    const storage = new ObjectStore(this.ctx.storage);
    return followsReference((options) => openMemory({ ...options, storage }), seed, steps);
  }
}

const actions = {
  memory: (env, user, method, ...args) => getMemory(env, user)[method](...args),
  export: (env, user) => new Response(getMemory(env, user).export()).text(),
  erase: deleteUser,
  spend,
  listed: (env, user) => env.PURRSIST_DIRECTORY.getByName("users").find(user).then(Boolean),
  storeCase: (env, name) => env.StoreSuite.getByName(name).run(name),
  failEachWrite: (env, failure) => env.StoreSuite.getByName(failure).failEachWrite(failure),
  followReference: (env, ...args) => env.StoreSuite.getByName("reference").followReference(...args),
  // The engine's next reading of a store's answer throws through its frames, as a trap does.
  armTrap() {
    const { entries } = Object;
    Object.entries = (value) => {
      if (!Object.hasOwn(value, "values")) return entries(value);
      Object.entries = entries;
      throw new WebAssembly.RuntimeError("unreachable");
    };
  },
  embed: async (env, text) => Array.from((await loadModel(env.ASSETS)).embed([text])[0]),
  heapBytes,
  // Once a module runs, this only returns its exports.
  convertedBytes: () => startShards().memory.buffer.byteLength,
};

export default {
  async fetch(request, env) {
    const [action, ...args] = await request.json();
    try {
      return Response.json({ value: await actions[action](env, ...args) });
    } catch ({ code, message }) {
      return Response.json({ error: { code, message } });
    }
  },
};
