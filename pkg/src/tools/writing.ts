// The tools that write. They act `by: "model"`, so the engine holds them to a model's rights. None erases.

import { invalid } from "../checks.js";
import { schema } from "./input.js";
import { tool } from "./tool.js";

export const remember = tool<{ text: string }>(
  {
    name: "remember",
    description:
      "Stores one lasting fact about the user, for later conversations. " +
      "If it replaces a stored fact, also retire that one.",
    readOnly: false,
    onlyAdds: true,
    input: schema({
      text: { type: "string", description: "One sentence that is clear by itself, with names and dates in full." },
    }),
  },
  async ({ memory, scope }, { text }) => ({ id: (await memory.remember(text, { scope, by: "model" })).id }),
);

export const retire = tool<{ id: string }>(
  {
    name: "retire",
    description:
      "Marks a stored fact as no longer true, so that it is not recalled. Nothing is erased, and the user can undo it.",
    readOnly: false,
    input: schema({ id: { type: "string", description: "The fact's id, from recall, search_memory or remember." } }),
  },
  async ({ memory, scope }, { id }) => ({ id, retiredAt: (await memory.retire(id, { scope, by: "model" })).validTo }),
);

export const editBlock = tool<{ block: string; action: string; text: string; new_text?: string }>(
  {
    name: "edit_block",
    description:
      "Changes one of your memory blocks. They are small, so keep in them only what matters in every " +
      "conversation. When a block is full, nothing is written: remove or shorten lines, then try again.",
    readOnly: false,
    input: schema(
      {
        block: { type: "string", description: 'Its name, such as "user" or "agent".' },
        action: { type: "string", enum: ["append", "replace", "remove"], description: "What to do with `text`." },
        text: {
          type: "string",
          description: "The line to append, or text that occurs once in the block. remove takes its whole line.",
        },
      },
      { new_text: { type: "string", description: "With replace: what takes the place of `text`." } },
    ),
  },
  async ({ memory, scope }, { block, action, text, new_text }) => {
    if ((action === "replace") !== (new_text !== undefined))
      invalid("replace needs new_text, and no other action takes it.");
    const { size, limit } = await memory.editBlock(block, { [action]: text, with: new_text }, { scope, by: "model" });
    return { block, size, limit };
  },
);
