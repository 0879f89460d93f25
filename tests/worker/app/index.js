// An app's own Worker, for the tests of the Durable Object. A request is a JSON array: an action and its arguments.
import { DurableObject } from "cloudflare:workers";
import { eraseUser, getMemory } from "purrsist/cloudflare";
import { spend } from "../../../pkg/dist/cloudflare/client.js";
import { loadModel } from "../../../pkg/dist/cloudflare/object/model.js";
import { ObjectStore } from "../../../pkg/dist/cloudflare/object/store.js";
import { heapBytes } from "../../../pkg/wasm/engine.js";
import { initSync as startShards } from "../../../pkg/wasm/shards.js";
import { runStoreCase } from "../../support/store-suite.js";

export { PurrsistDirectory, PurrsistMemory } from "purrsist/cloudflare";

export class StoreSuite extends DurableObject {
  run(name) {
    return runStoreCase(name, () => new ObjectStore(this.ctx.storage));
  }
}

const actions = {
  memory: (env, user, method, ...args) => getMemory(env, user)[method](...args),
  export: (env, user) => new Response(getMemory(env, user).export()).text(),
  erase: eraseUser,
  spend,
  listed: (env, user) => env.PURRSIST_DIRECTORY.getByName("users").find(user).then(Boolean),
  storeCase: (env, name) => env.StoreSuite.getByName(name).run(name),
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
