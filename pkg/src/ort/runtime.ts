// The page's one ONNX Runtime: starting it, opening models in it, and taking turns at it.

import initialise, { Runtime } from "../../wasm/ort.js";
import { invalid } from "../checks.js";
import { MemoryError, messageOf } from "../error.js";
import type { LoadedFile } from "./files.js";
import { addressOf, type Device } from "./options.js";

export interface Tensor {
  shape: Uint32Array;
  values: Float32Array;
}

/** `run` and `free` must be called in turn. */
export interface OpenModel {
  outputs: string[];
  run(tokens: Int32Array, output: string): Promise<Tensor>;
  free(): void;
}

/** The WebGPU build also runs on the CPU, but is twice the download. */
const BUILDS = {
  cpu: { script: "ort.wasm.min.js", binary: "ort-wasm-simd-threaded" },
  webgpu: { script: "ort.webgpu.min.js", binary: "ort-wasm-simd-threaded.asyncify" },
};

let started: { runtime: Runtime; folder: string; device: Device } | undefined;
let lastTurn: Promise<unknown> = Promise.resolve();

/** ONNX Runtime takes one call at a time, and blocks the page during it. So each call gets a task of its own. */
export function inTurn<Result>(work: () => Promise<Result> | Result): Promise<Result> {
  const turn = lastTurn.then(nextTask).then(work);
  lastTurn = turn.catch(() => {});
  return turn;
}

/** A timer would be slowed to one a second in a hidden tab. */
function nextTask(): Promise<void> {
  const { port1, port2 } = new MessageChannel();
  return new Promise((resolve) => {
    port1.addEventListener("message", () => resolve(port1.close()));
    port1.start();
    port2.postMessage(undefined);
  });
}

export async function checkHost(device: Device): Promise<void> {
  if (typeof window === "undefined" || typeof document === "undefined") {
    unsupported("purrsist/ort runs only in a page. Here, use the built-in model or an embedder of your own.");
  }
  if (!crypto.subtle) unsupported("purrsist/ort needs a secure page. Serve it over HTTPS, or on localhost.");
  const { gpu } = navigator as { gpu?: { requestAdapter(): Promise<unknown> } };
  if (device === "webgpu" && !(await gpu?.requestAdapter().catch(() => undefined))) {
    unsupported('This browser offers no WebGPU adapter. Pass device: "cpu" to run without one.');
  }
}

export function openModel(file: LoadedFile, folderUrl: string | URL, device: Device): Promise<OpenModel> {
  const address = addressOf(folderUrl, "runtime");
  if (!address.host) invalid("runtime must be the address of a folder on a server.");
  const folder = `${address.protocol}//${address.host}${address.pathname.replace(/\/?$/, "/")}`;
  return inTurn(async () => {
    started ??= { runtime: await start(folder, device), folder, device };
    if (started.folder !== folder) invalid(`A page has one runtime, and this page's is ${started.folder}. Pass that.`);
    if (device === "webgpu" && started.device === "cpu") {
      unsupported("This page has loaded ONNX Runtime's build for the CPU alone. Load the WebGPU embedder first.");
    }
    const url = URL.createObjectURL(new Blob([file.bytes]));
    try {
      return await open(started.runtime, url, device);
    } catch (cause) {
      const reason = messageOf(cause);
      // onnxruntime-web fetches its binary for the first model, and does not try twice.
      if (reason.includes("no available backend")) throw notStarted(folder, started.device, cause);
      if (/failed to fetch|load failed|NetworkError/i.test(reason)) {
        unsupported("ONNX Runtime could not read the model. A Content-Security-Policy must allow connect-src blob:.");
      }
      const cure = "It must be a whole ONNX model, with its weights in the same file.";
      throw new MemoryError("model_invalid", `${file.name} did not load. ${cure} ${reason}`, { cause });
    } finally {
      URL.revokeObjectURL(url);
    }
  });
}

/** Apart from `openModel`, so that the model's bytes are not kept alive by these closures. */
async function open(runtime: Runtime, url: string, device: Device): Promise<OpenModel> {
  const model = await runtime.open(url, device === "webgpu");
  return {
    outputs: model.outputs(),
    async run(tokens, name) {
      const output = await model.run(tokens, name);
      const { shape, values } = output;
      output.free();
      return { shape, values };
    },
    free: () => model.free(),
  };
}

async function start(folder: string, device: Device): Promise<Runtime> {
  const { script } = BUILDS[device];
  // ort-web rejects with the `error` of the script's error event. There is none, and on that it never settles.
  const explain = (event: Event) => {
    if ((event.target as HTMLScriptElement).src !== folder + script) return;
    Object.assign(event, { error: new Error(`${script} did not load`) });
  };
  document.addEventListener("error", explain, true);
  try {
    await initialise().catch((cause: unknown) => {
      const message = `Could not start purrsist/ort: ${messageOf(cause)}. Deploy the package's ort_bg.wasm with the app.`;
      throw new MemoryError("model_unavailable", message, { cause });
    });
    return await Runtime.start(folder, script);
  } catch (cause) {
    throw cause instanceof MemoryError ? cause : notStarted(folder, device, cause);
  } finally {
    document.removeEventListener("error", explain, true);
  }
}

function notStarted(folder: string, device: Device, cause: unknown): MemoryError {
  const { script, binary } = BUILDS[device];
  const cure = `Serve onnxruntime-web's ${script}, ${binary}.mjs and ${binary}.wasm in ${folder}, and reload the page.`;
  return new MemoryError("model_unavailable", `ONNX Runtime did not start. ${cure} ${messageOf(cause)}`, { cause });
}

function unsupported(message: string): never {
  throw new MemoryError("unsupported", message);
}
