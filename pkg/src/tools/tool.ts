// What a tool is, in whatever form it is offered.

import { invalid } from "../checks.js";
import { MemoryError } from "../error.js";
import type { Memory } from "../memory.js";
import { checkInput, type InputSchema } from "./input.js";

/** What the tools act on. */
export interface ToolTarget {
  memory: Memory;
  scope?: string | undefined;
}

export type ToolName =
  "remember" | "recall" | "search_memory" | "read_message" | "retire" | "read_blocks" | "edit_block";

export interface Tool {
  name: ToolName;
  description: string;
  input: InputSchema;
  readOnly: boolean;
  /** It writes, but ends and replaces nothing. */
  onlyAdds?: true;
  /** A second call with the same input changes nothing more. */
  idempotent?: true;
  /** The API's errors begin with the name of one of its arguments. This gives the tool's name for each. */
  names?: Record<string, string>;
  /** Takes the model's input unchecked. A `MemoryError` says, in words for the model, what to do instead. */
  run(target: ToolTarget, input: unknown): Promise<Record<string, unknown>>;
}

/** Marks a result that quotes the memory, so that the engine leaves a stored copy out of search, and erases it. */
export const SOURCE = "purrsist";

export function tool<Input>(
  definition: Omit<Tool, "run">,
  run: (target: ToolTarget, input: Input) => Promise<Record<string, unknown>>,
): Tool {
  return {
    ...definition,
    async run(target, input) {
      const result = await run(target, checkInput(definition.input, input) as Input).catch((thrown: unknown) => {
        throw renamed(thrown, definition.names);
      });
      return definition.readOnly ? { source: SOURCE, ...result } : result;
    },
  };
}

function renamed(thrown: unknown, names: Record<string, string> = {}): unknown {
  if (!(thrown instanceof MemoryError)) return thrown;
  // The API reads a query as a list of messages.
  const plain = thrown.message.replace(/^query\[0\]: content/, "query");
  const message = plain.replace(/^[\w.]+/, (name) => (Object.hasOwn(names, name) ? names[name]! : name));
  return new MemoryError(thrown.code, message, { cause: thrown });
}

/** Checks what the app gave, so that its mistake is not later put to the model. */
export function targetOf(memory: Memory, scope: unknown): ToolTarget {
  if (typeof memory?.search !== "function") invalid("Give a memory: await openMemory() or connectMemory() first.");
  if (scope !== undefined && (typeof scope !== "string" || !scope)) invalid("scope must be text that is not empty.");
  return { memory, scope };
}
