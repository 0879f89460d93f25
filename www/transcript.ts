// Turns pasted text into messages.

const LABEL = /^[ \t]*(user|me|you|human|assistant|ai|bot)[ \t]*[:：]/gim;
const ASSISTANT = /^(assistant|ai|bot)$/i;

/** A label such as "User:" or "Assistant:" starts a turn. Each line before the first label is the user's. */
export function parseTranscript(text: string): { role: "user" | "assistant"; content: string }[] {
  const [unlabelled = "", ...turns] = text.split(LABEL);
  const messages: ReturnType<typeof parseTranscript> = unlabelled
    .split("\n")
    .map((line) => ({ role: "user", content: line.trim() }));
  for (let n = 0; n < turns.length; n += 2) {
    const [label = "", content = ""] = turns.slice(n, n + 2);
    messages.push({ role: ASSISTANT.test(label) ? "assistant" : "user", content: content.trim() });
  }
  return messages.filter(({ content }) => content !== "");
}
