// The host in the calling thread. A page runs the engine in a worker, so it never loads this.

import { localHost } from "../host/host.js";
import { browserPlatform } from "./platform.js";

export const inlineHost = /* @__PURE__ */ localHost(browserPlatform);
