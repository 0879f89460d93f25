// What the manual's examples may use without declaring it, and the servers that stand for the addresses in them.
import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import Anthropic from "@anthropic-ai/sdk";
import OpenAI from "openai";
import { signToken } from "purrsist/token";
import { javaScriptMem0 } from "../clients/index.js";
import { agentsModel, langChainModel } from "./frameworks.js";
import { factsFrom, rivals, scriptedLlm } from "./llm.js";
import { open } from "./memory.js";
import { scriptedChat } from "./providers.js";
import { SECRET, startWorker } from "./workerd.js";

export const DECLARATIONS = `
  declare const memory: import("purrsist").Memory;
  declare const mem0: import("mem0ai").MemoryClient | import("mem0ai/oss").Memory;
  declare const model: string;
  declare const openai: import("openai").default;
  declare const anthropic: import("@anthropic-ai/sdk").default;
  declare const yourModel: Parameters<typeof import("ai").wrapLanguageModel>[0]["model"];
  declare const chatModel: Parameters<typeof import("langchain").createAgent>[0]["model"];
  declare const agentModel: import("@openai/agents").Model;
  declare const token: string;
  declare function getToken(): Promise<string>;
  declare function vectorOf(text: string): Promise<Float32Array>;
  declare function whoIsSignedIn(request: Request): Promise<string>;
  type ExecutionContext = import("hono").ExecutionContext;`;

const script = {
  extract: factsFrom({
    "I live in Leeds.": "User lives in Leeds",
    "I live in Porto now.": "User lives in Porto",
    "My sister Margo works at Tessel Labs.": {
      text: "User's sister Margo works at Tessel Labs",
      entities: [{ name: "Margo" }, { name: "Tessel Labs" }],
      triples: [["Margo", "works at", "Tessel Labs"]],
    },
  }),
  decide: rivals({ "User lives in Porto": "User lives in Leeds" }),
};

/** The chat model calls a tool that it is offered, and then answers. */
function reply({ tools = [], messages }) {
  const names = tools.map((tool) => tool.name ?? tool.function.name);
  if (names.includes("remember") && messages.at(-1).role !== "tool")
    return { calls: [["remember", { text: "User takes the early train" }]] };
  if (!names.includes("memory") || messages.length > 1) return "Noted.";
  return { calls: [["memory", { command: "create", path: "/memories/plan.md", file_text: "Rest" }]] };
}

export async function startPrelude() {
  const [llm, chat] = [await scriptedLlm(script), await scriptedChat()];
  const worker = await startWorker({ vars: { PURRSIST_RELAY_MODEL: "m", PURRSIST_RELAY_BASE_URL: chat.baseURL } });
  const getToken = () => signToken({ secret: SECRET, user: "alice" });
  Object.assign(process.env, { PURRSIST_SECRET: SECRET });
  const mem0 = javaScriptMem0("v3", worker.url, SECRET);
  await mem0.add([{ role: "user", content: "I keep bees." }], { userId: "beekeeper" });
  return {
    addresses: { "http://localhost:11434/v1": llm.settings.baseUrl, "https://memory.example.com": worker.url },
    /** The globals of one example. Its `memory` is empty, and is closed when the test `t` ends. */
    async globals(t) {
      chat.replies.splice(0, Infinity, reply, reply);
      return {
        memory: await open(t, { llm: llm.settings }),
        mem0,
        model: "m",
        openai: new OpenAI({ baseURL: chat.baseURL, apiKey: "test" }),
        anthropic: new Anthropic({ baseURL: chat.url, apiKey: "test" }),
        yourModel: createOpenAICompatible({ name: "scripted", baseURL: chat.baseURL })("m"),
        chatModel: langChainModel(chat),
        agentModel: agentsModel(chat),
        token: await getToken(),
        getToken,
        vectorOf: async (text) => Float32Array.from({ length: 384 }, (_, n) => text.codePointAt(n) ?? 0),
      };
    },
    close: () => Promise.all([llm.close(), chat.close(), worker.stop()]),
  };
}
