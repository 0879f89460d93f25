// worker/ with gauges: /gauges tells the length of both linear memories, and the rows written so far.
import { PurrsistMemory as Plain } from "../../pkg/dist/cloudflare/index.js";
import { loadModel } from "../../pkg/dist/cloudflare/object/model.js";
import { initSync as encoder } from "../../pkg/wasm/encoder.js";
import { initSync as engine } from "../../pkg/wasm/engine.js";
import handler from "../../worker/index.ts";

export { PurrsistDirectory } from "../../pkg/dist/cloudflare/index.js";

let rowsWritten = 0;

function count(object, method, rowsOf) {
  const original = object[method].bind(object);
  object[method] = (...args) => {
    const result = original(...args);
    rowsWritten += rowsOf(result);
    return result;
  };
}

export class PurrsistMemory extends Plain {
  constructor(state, env) {
    super(state, env);
    count(state.storage.sql, "exec", (cursor) => cursor.rowsWritten);
    count(state.storage.kv, "put", () => 1);
    count(state.storage, "setAlarm", () => 1);
  }
}

export default {
  async fetch(request, env, context) {
    const { pathname } = new URL(request.url);
    if (pathname === "/model") return Response.json((await loadModel(env.ASSETS)).id);
    if (pathname !== "/gauges") return handler.fetch(request, env, context);
    // Once a module runs, `initSync` only returns its exports.
    const [engineBytes, encoderBytes] = [engine, encoder].map((exports) => exports().memory.buffer.byteLength);
    return Response.json({ engineBytes, encoderBytes, rowsWritten });
  },
};
