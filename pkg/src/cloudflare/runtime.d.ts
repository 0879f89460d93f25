// The little of the Workers runtime that this folder uses. Cloudflare's own declarations are global, and clash
// with those of the DOM. This file is not published: an app's own declarations take its place.

declare module "cloudflare:workers" {
  type State = import("./object/state.js").State;

  export abstract class DurableObject<Env = unknown> {
    protected ctx: State;
    protected env: Env;
    constructor(state: State, env: Env);
  }
}

declare module "*.wasm" {
  const module: WebAssembly.Module;
  export default module;
}
