// The tools in each provider's form, and the answers to a model's calls. Types are structural: no SDK is imported.

import { invalid } from "../checks.js";
import { MemoryError } from "../error.js";
import type { ErrorCode } from "../generated/types.js";
import { type MemoryFiles, runFileCommand } from "./files.js";
import { advertised, type InputSchema, type StandardSchema } from "./input.js";
import type { Tool, ToolTarget } from "./tool.js";

/** Runs a tool of the app's own. What it returns is the tool's result: text as it is, anything else as JSON. */
export type OwnTools = (name: string, input: unknown) => unknown;

export interface ToolForm<Definition, Reply, Answer> {
  /** For the request's `tools`. */
  tools: Definition[];
  /** Runs a reply's calls in order, and gives what to send back: nothing when there were none. */
  run(this: void, reply: Reply, own?: OwnTools): Promise<Answer[]>;
}

type Named = { name: string; description: string };
type Typed = { readonly type: string };
type ToolResult = { type: "tool_result"; tool_use_id: string; content: string; is_error?: true };

export interface MemoryTools {
  /** OpenAI's Chat Completions. `run` takes `choices[0].message`. */
  openai: ToolForm<
    { type: "function"; function: Named & { parameters: InputSchema } },
    { role?: string; tool_calls?: readonly { id: string; function?: { name: string; arguments: string } }[] | null },
    { role: "tool"; tool_call_id: string; content: string }
  >;
  /** OpenAI's Responses. `run` takes the response. */
  responses: ToolForm<
    Named & { type: "function"; parameters: InputSchema; strict: false },
    { output: readonly Typed[] },
    { type: "function_call_output"; call_id: string; output: string }
  >;
  /** Anthropic's Messages. `run` takes the message. */
  anthropic: ToolForm<
    (Named & { input_schema: InputSchema }) | { type: "memory_20250818"; name: "memory" },
    { content: string | readonly Typed[] },
    { role: "user"; content: ToolResult[] }
  >;
  /** The AI SDK's `tools`, which it runs itself. */
  aiSdk: Record<
    string,
    {
      description: string;
      inputSchema: StandardSchema;
      execute(input: unknown): Promise<Record<string, unknown>>;
    }
  >;
}

/** What a model can mend by calling again. Any other failure is the app's to handle. */
const MENDABLE: ErrorCode[] = ["invalid_argument", "limit_exceeded", "not_found", "forbidden", "block_full"];

/** What a model is told of a call: its result, or a failure that the model can mend. */
export async function asText(call: () => unknown): Promise<{ text: string; failed: boolean }> {
  try {
    const result = await call();
    return { text: typeof result === "string" ? result : JSON.stringify(result ?? null), failed: false };
  } catch (thrown) {
    if (!(thrown instanceof MemoryError && MENDABLE.includes(thrown.code))) throw thrown;
    return { text: `${thrown.code}: ${thrown.message}`, failed: true };
  }
}

function parse(json: string | undefined): unknown {
  try {
    return JSON.parse(json || "{}");
  } catch {
    return invalid("The arguments are not valid JSON.");
  }
}

function ofType<Part>(parts: readonly Typed[], type: string, expected: string): Part[] {
  if (!Array.isArray(parts)) invalid(`run takes ${expected}.`);
  return parts.filter((part) => part.type === type);
}

export function forms(target: ToolTarget, tools: readonly Tool[], files: MemoryFiles | undefined): MemoryTools {
  const answer = (name: string, input: () => unknown, own: OwnTools | undefined) =>
    asText(() => {
      const tool = tools.find((known) => known.name === name);
      if (!tool && !own) throw new MemoryError("not_found", `There is no tool ${JSON.stringify(name)}.`);
      return tool ? tool.run(target, input()) : own!(name, input());
    });

  // Copies, because an app or an SDK may add to a definition.
  const described = () =>
    tools.map(({ name, description, input }) => ({ name, description, parameters: structuredClone(input) }));

  return {
    openai: {
      tools: described().map((definition) => ({ type: "function", function: definition })),
      async run(reply, own) {
        if (!reply || "choices" in reply) invalid("run takes the completion's choices[0].message.");
        const answers = [];
        for (const { id, function: call } of reply.tool_calls ?? []) {
          const { text } = await answer(call?.name ?? "", () => parse(call?.arguments), call && own);
          answers.push({ role: "tool" as const, tool_call_id: id, content: text });
        }
        return answers;
      },
    },
    responses: {
      // Strict mode has no optional fields.
      tools: described().map((definition) => ({ type: "function", ...definition, strict: false })),
      async run(reply, own) {
        type Call = { call_id: string; name: string; arguments: string };
        const answers = [];
        for (const call of ofType<Call>(reply?.output, "function_call", "a response with its `output`")) {
          const { text } = await answer(call.name, () => parse(call.arguments), own);
          answers.push({ type: "function_call_output" as const, call_id: call.call_id, output: text });
        }
        return answers;
      },
    },
    anthropic: {
      tools: [
        ...described().map(({ parameters, ...named }) => ({ ...named, input_schema: parameters })),
        ...(files ? [{ type: "memory_20250818", name: "memory" } as const] : []),
      ],
      async run(reply, own) {
        type Call = { id: string; name: string; input: unknown };
        const parts = typeof reply?.content === "string" ? [] : reply?.content;
        const content: ToolResult[] = [];
        for (const { id, name, input } of ofType<Call>(parts, "tool_use", "a message with its `content`")) {
          const other = files && name === "memory" ? () => runFileCommand(files, input) : own;
          const { text, failed } = await answer(name, () => input, other);
          content.push({ type: "tool_result", tool_use_id: id, content: text, ...(failed && { is_error: true }) });
        }
        return content.length > 0 ? [{ role: "user", content }] : [];
      },
    },
    aiSdk: Object.fromEntries(
      tools.map(({ name, description, input, run }) => [
        name,
        { description, inputSchema: advertised(input), execute: (given: unknown) => run(target, given) },
      ]),
    ),
  };
}
