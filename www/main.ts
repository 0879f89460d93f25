// The page: remembers what is pasted, and shows dated results for a question.
import { type Memory, openMemory, type SearchResult } from "purrsist";
import { parseTranscript } from "./transcript.ts";

function find<Found extends Element = HTMLElement>(selector: string, within: ParentNode = document): Found {
  const element = within.querySelector<Found>(selector);
  if (!element) throw new Error(`The page has no ${selector}.`);
  return element;
}

const status = find("#status");
const problem = find("#problem");
const transcript = find<HTMLTextAreaElement>("#transcript");
const dayFormat = new Intl.DateTimeFormat(undefined, { dateStyle: "medium" });

function report(error: unknown): void {
  problem.textContent = error instanceof Error ? error.message : String(error);
}

/** Runs `action` when the button is pressed, one run at a time, and shows its failure. */
function onPress(button: HTMLButtonElement, action: () => Promise<void>): void {
  button.disabled = false;
  (button.form ?? button).addEventListener(button.form ? "submit" : "click", (event) => {
    event.preventDefault();
    problem.textContent = "";
    button.disabled = true;
    action()
      .catch(report)
      .finally(() => (button.disabled = false));
  });
}

async function showStatus(memory: Memory): Promise<void> {
  const count = async () => {
    const { messages } = await memory.stats();
    return `${messages.toLocaleString()} ${messages === 1 ? "message" : "messages"} remembered.`;
  };
  status.textContent = `${await count()} Indexing…`;
  await memory.idle().catch(report);
  status.textContent = await count();
}

async function remember(memory: Memory): Promise<void> {
  const messages = parseTranscript(transcript.value);
  if (messages.length === 0) throw new Error("There is no message in that text. Type or paste one first.");
  const day = find<HTMLInputElement>("#day").value;
  const at = day ? new Date(`${day}T12:00`) : new Date();
  await memory.add(messages, { conversation: `pasted-${Date.now()}`, at });
  transcript.value = "";
  showStatus(memory).catch(report);
}

function resultRow(memory: Memory, result: SearchResult["results"][number]): Node {
  const row = document.importNode(find<HTMLTemplateElement>("#result").content, true);
  const time = find<HTMLTimeElement>("time", row);
  time.dateTime = result.at;
  time.textContent = dayFormat.format(new Date(result.at));
  find("span", row).textContent = result.role ?? result.kind;
  find("p", row).textContent = result.passage ?? result.text;
  onPress(find("button", row), async () => {
    await memory.delete(result.id);
    showStatus(memory).catch(report);
    await ask(memory, asked);
  });
  return row;
}

let asked = "";

async function ask(memory: Memory, question: string): Promise<void> {
  asked = question;
  const { results, confidence, pending } = await memory.search(question, { limit: 5 });
  let verdict = confidence < 0.5 ? "No sure answer. These come closest." : "Best match first.";
  if (results.length === 0) verdict = "Nothing remembered matches.";
  find("#verdict").textContent = pending > 0 ? `${verdict} Some messages match only by keyword so far.` : verdict;
  find("#results").replaceChildren(...results.map((result) => resultRow(memory, result)));
}

async function start(): Promise<void> {
  const memory = await openMemory({
    user: "visitor",
    embedder: { url: "model/" },
    onProgress(progress) {
      if (progress.stage !== "download") return;
      status.textContent = `Loading the model, once: ${Math.floor((100 * progress.loaded) / progress.total)}%`;
    },
  });
  onPress(find("#remember button"), () => remember(memory));
  onPress(find("#ask button"), () => ask(memory, find<HTMLInputElement>("#question").value));
  await showStatus(memory);
}

start().catch(report);
