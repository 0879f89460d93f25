// From a model's outputs to one vector for a text.

import { invalid } from "../checks.js";
import type { OrtOptions, Pooling } from "./options.js";
import type { Tensor } from "./runtime.js";

const PER_TEXT = ["sentence_embedding"];
const PER_TOKEN = ["last_hidden_state", "token_embeddings"];

export function chooseOutput(outputs: string[], { output, pooling }: Pick<OrtOptions, "output" | "pooling">): string {
  if (output === undefined) {
    return [...(pooling ? [] : PER_TEXT), ...PER_TOKEN].find((name) => outputs.includes(name)) ?? outputs[0]!;
  }
  if (!outputs.includes(output)) invalid(`The model has no output "${output}". It has ${outputs.join(", ")}.`);
  return output;
}

/** Without `pooling`, the output is the text's vector already. The result has length 1. */
export function pool({ shape, values }: Tensor, pooling: Pooling | undefined): Float32Array {
  if (pooling && shape.length === 2) invalid("This output is one vector for a text already. Leave out pooling.");
  const width = shape.at(-1);
  if (shape.length !== (pooling ? 3 : 2) || shape[0] !== 1 || !width) {
    throw new Error(`its output has the shape [${shape.join(", ")}], not [1, tokens, dimensions] or [1, dimensions]`);
  }
  // The sum points where the mean does.
  const sum = new Float64Array(width);
  const end = pooling === "mean" ? values.length : width;
  for (let i = 0; i < end; i++) sum[i % width]! += values[i]!;
  const length = Math.sqrt(sum.reduce((total, value) => total + value * value, 0));
  if (!Number.isFinite(length)) throw new Error("its output holds a value that is not a finite number");
  return Float32Array.from(sum, (value) => value / (length || 1));
}
