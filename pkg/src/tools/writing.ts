// The tools that write. They act `by: "model"`, so the engine holds them to a model's rights. None erases.

import { invalid } from "../checks.js";
import { schema } from "./input.js";
import { SOURCE, tool } from "./tool.js";

const RIVALS = 5;

export const remember = tool<{ text: string }>(
  {
    name: "remember",
    description:
      "Stores one lasting fact about the user, for later conversations. An exact repeat is not stored again. " +
      "`may_contradict` lists the stored facts that are most like it: retire those that it makes untrue, and no others.",
    readOnly: false,
    onlyAdds: true,
    names: { query: "text" },
    idempotent: true,
    input: schema({
      text: { type: "string", description: "One sentence that is clear by itself, with names and dates in full." },
    }),
  },
  async ({ memory, scope }, { text }) => {
    const { results } = await memory.search(text, { scope, kinds: ["fact"], limit: RIVALS });
    const { id } = await memory.remember(text, { scope, by: "model" });
    if (results.some((fact) => fact.id === id)) return { id, already_stored: true };
    const rivals = results.map((fact) => ({ id: fact.id, text: fact.passage ?? fact.text }));
    return rivals.length > 0 ? { source: SOURCE, id, may_contradict: rivals } : { id };
  },
);

export const retire = tool<{ id: string }>(
  {
    name: "retire",
    description:
      "Marks a stored fact as no longer true, so that it is not recalled. Nothing is erased, and the user can undo it.",
    readOnly: false,
    idempotent: true,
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
    names: { name: "block", append: "text", with: "new_text" },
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
