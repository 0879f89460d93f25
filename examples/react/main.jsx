/** @jsxImportSource react */
import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import { useChat } from "@ai-sdk/react";
import { DirectChatTransport, ToolLoopAgent, wrapLanguageModel } from "ai";
import { openMemory } from "purrsist";
import { memoryMiddleware } from "purrsist/ai-sdk";
import { createRoot } from "react-dom/client";
import "../chat.css";

const url = new URLSearchParams(location.search).get("embedder");
const memory = await openMemory({ user: "react-example", embedder: url ? { url } : "minilm" });
const middleware = memoryMiddleware(memory, { conversation: crypto.randomUUID() });

// The model is called from the page, with the endpoint and key that the form gives.
const transport = {
  sendMessages({ body: { url: baseURL, key: apiKey, model: name }, ...request }) {
    const provider = createOpenAICompatible({ name: "endpoint", baseURL, apiKey });
    const agent = new ToolLoopAgent({ model: wrapLanguageModel({ model: provider(name), middleware }) });
    return new DirectChatTransport({ agent, onError: (error) => error.message }).sendMessages(request);
  },
};

function Chat() {
  const { messages, sendMessage, status, error } = useChat({ transport });

  function send(event) {
    event.preventDefault();
    const { text, ...body } = Object.fromEntries(new FormData(event.target));
    event.target.elements.text.value = "";
    sendMessage({ text }, { body });
  }

  return (
    <>
      <h1>A React chat that remembers</h1>
      <p>Tell it something, reload the page, and ask about it. The memory is kept in this browser.</p>
      <ol aria-live="polite">
        {messages.map(({ id, role, parts }) => (
          <li key={id} className={role}>
            {parts.map((part) => (part.type === "text" ? part.text : ""))}
          </li>
        ))}
      </ol>
      <p role="alert">{error?.message}</p>
      <form onSubmit={send}>
        <label className="wide">
          Message <input name="text" required autoComplete="off" />
        </label>
        <button disabled={status === "submitted" || status === "streaming"}>Send</button>
        <label>
          OpenAI-compatible URL <input name="url" type="url" required placeholder="https://…/v1" />
        </label>
        <label>
          Model <input name="model" required />
        </label>
        <label>
          API key <input name="key" type="password" />
        </label>
      </form>
    </>
  );
}

createRoot(document.querySelector("main")).render(<Chat />);
