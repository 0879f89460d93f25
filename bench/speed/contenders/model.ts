// The built-in model as the product loads it. No code of it is loaded before the clock starts.

import type { Embedder } from "../../../pkg/dist/node.js";
import { builtInModel } from "../realm/node.ts";
import { inTurn, type Question, timed } from "../realm/supplies.ts";

let model: Embedder;

export const firstVector = (models: string, text: string) =>
  timed(async () => (model = await builtInModel(`${models}/minilm`)).embed([text]));

export const embed = (questions: Question[]) => inTurn(questions, ({ text }) => timed(() => model.embed([text])));
