// An agent in a terminal. It keeps its own notes, and its one conversation goes on for as long as you like.
import { createInterface } from "node:readline";
import OpenAI from "openai";
import { openMemory } from "purrsist";
import { memoryTools } from "purrsist/tools";

const { MODEL: model, EMBEDDER: path } = process.env;
if (!model) throw new Error("Set MODEL and OPENAI_API_KEY, and OPENAI_BASE_URL for another provider.");

const client = new OpenAI();
const memory = await openMemory({ user: "agent-example", embedder: path ? { path } : "minilm" });
const { tools, run } = memoryTools(memory).openai;
const conversation = "terminal";
const MOST_STEPS = 10;

console.log("Say something. Ctrl-D ends.");
for await (const line of createInterface(process.stdin)) {
  if (!line.trim()) continue;
  await memory.add(line, { conversation });
  for (let step = 0; step < MOST_STEPS; step++) {
    const { messages } = await memory.window(conversation, { tokens: 8000 });
    const [{ message }] = (await client.chat.completions.create({ model, messages, tools })).choices;
    const results = await run(message);
    await memory.add([message, ...results], { conversation });
    if (message.content) console.log(message.content);
    if (results.length === 0) break;
  }
}
await memory.close();
