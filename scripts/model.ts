// A checked copy of the default model on disk, for the tests and for the page to host.
import { MINILM } from "../pkg/src/model/minilm.ts";
import { say, TaskFailed } from "./shell.ts";

export const modelFiles = [MINILM.vocabulary.name, MINILM.weights.name];

/** Downloads the model if need be, with the package's own loader. The package must have been built. */
export async function modelFolder(): Promise<string> {
  const { defaultModelFolder } = await import("../pkg/dist/model/node.js");
  return defaultModelFolder({ onDownload: () => say(`Downloading from ${MINILM.repository}`) }).catch(
    (error: Error) => {
      throw new TaskFailed(error.message);
    },
  );
}
