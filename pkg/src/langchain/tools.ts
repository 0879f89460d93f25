// The memory's tools, as LangChain's.

import { type StructuredToolInterface, tool } from "@langchain/core/tools";
import type { Memory } from "../memory.js";
import { asText } from "../tools/forms.js";
import { chooseTools, type ToolChoice } from "../tools/tools.js";

/** The tools with which an agent manages its memory. */
export function memoryTools(memory: Memory, options?: ToolChoice): StructuredToolInterface[] {
  const { target, tools } = chooseTools(memory, options);
  return tools.map(({ name, description, input, run }) =>
    tool(async (given) => (await asText(() => run(target, given))).text, {
      name,
      description,
      schema: structuredClone(input),
      verboseParsingErrors: true,
    }),
  );
}
