// Mem0's `llm` and `embedder` settings as purrsist's. The defaults are Mem0's, so a config keeps its meaning.

import { invalid, isObject } from "../../checks.js";
import { MemoryError } from "../../error.js";
import type { Embedder } from "../../model/embedder.js";
import type { LlmEndpoint, LlmWithFunction } from "../../options.js";
import { count, type Fields, fields, unsupported } from "../fields.js";

interface Server {
  url: string;
  model: string;
  /** The environment variables that may hold its key and its address. */
  keyFrom?: string;
  urlFrom?: string;
}

const OPENAI = { url: "https://api.openai.com/v1", model: "gpt-5-mini", keyFrom: "OPENAI_API_KEY" };
const OLLAMA = "http://localhost:11434";
const LM_STUDIO = "http://localhost:1234/v1";

const hosted = (name: string, url: string, model: string): Server => ({
  url,
  model,
  keyFrom: `${name}_API_KEY`,
  urlFrom: `${name}_API_BASE`,
});

const LLMS: Record<string, Server> = {
  openai: OPENAI,
  openai_structured: OPENAI,
  anthropic: {
    ...hosted("ANTHROPIC", "https://api.anthropic.com", "claude-sonnet-4-6"),
    urlFrom: "ANTHROPIC_BASE_URL",
  },
  deepseek: hosted("DEEPSEEK", "https://api.deepseek.com", "deepseek-chat"),
  groq: { url: "https://api.groq.com/openai/v1", model: "llama3-70b-8192", keyFrom: "GROQ_API_KEY" },
  litellm: hosted("LITELLM", "http://localhost:4000", "gpt-5-mini"),
  lmstudio: {
    url: LM_STUDIO,
    model: "lmstudio-community/Meta-Llama-3.1-70B-Instruct-GGUF/Meta-Llama-3.1-70B-Instruct-IQ2_M.gguf",
  },
  minimax: hosted("MINIMAX", "https://api.minimax.io/v1", "MiniMax-M2.7"),
  mistral: { url: "https://api.mistral.ai/v1", model: "mistral-tiny-latest", keyFrom: "MISTRAL_API_KEY" },
  ollama: { url: OLLAMA, model: "llama3.1:8b" },
  sarvam: hosted("SARVAM", "https://api.sarvam.ai/v1", "sarvam-m"),
  together: hosted("TOGETHER", "https://api.together.ai/v1", "MiniMaxAI/MiniMax-M3"),
  vllm: { ...hosted("VLLM", "http://localhost:8000/v1", "Qwen/Qwen2.5-32B-Instruct"), urlFrom: "VLLM_BASE_URL" },
  xai: hosted("XAI", "https://api.x.ai/v1", "grok-4.3"),
};

const EMBEDDERS: Record<string, Server> = {
  openai: { ...OPENAI, model: "text-embedding-3-small", urlFrom: "OPENAI_BASE_URL" },
  lmstudio: { url: LM_STUDIO, model: "nomic-ai/nomic-embed-text-v1.5-GGUF/nomic-embed-text-v1.5.f16.gguf" },
  ollama: { url: OLLAMA, model: "nomic-embed-text:latest" },
};

const ADDRESSES = ["baseURL", "vllmBaseURL", "vllm_base_url", "lmstudio_base_url", "url"] as const;
const CONNECTION = [...ADDRESSES, "apiKey", "model"] as const;
const SAMPLING = ["temperature", "topP", "top_p", "maxTokens", "max_tokens"] as const;
const MAX_DIMENSIONS = 8192;
const EMBEDDING_TIMEOUT_MS = 120_000;

export const environment = (name: string | undefined) => (name && globalThis.process?.env?.[name]) || undefined;

/** A setting of the form `{ provider, config }`. */
export function provided(name: string, given: unknown, byDefault: string): [provider: string, config: Fields] {
  const { provider = byDefault, config = {} } = isObject(given) ? fields(given, ["provider", "config"]) : {};
  if (isObject(given) && typeof provider === "string" && isObject(config)) return [provider.toLowerCase(), config];
  return invalid(`${name} must be { provider, config }.`);
}

function connect(name: string, servers: Record<string, Server>, provider: string, config: Fields) {
  if (!Object.hasOwn(servers, provider)) {
    const known = [...Object.keys(servers), "langchain"].join(", ");
    const cure = `Use one of ${known}. "openai" with a baseURL reaches any compatible server.`;
    unsupported(`the ${name} provider ${JSON.stringify(provider)}`, cure);
  }
  const server = servers[provider]!;
  const text = (key: string) => {
    const value = config[key] ?? "";
    return typeof value === "string" ? value : invalid(`${name}.config.${key} must be a string.`);
  };
  const url = (ADDRESSES.map(text).find(Boolean) ?? environment(server.urlFrom) ?? server.url).replace(/\/$/, "");
  return {
    // Mem0 is given the address of Ollama's own API, and the compatible one lies below it.
    baseUrl: provider === "ollama" && !url.endsWith("/v1") ? `${url}/v1` : url,
    model: text("model") || server.model,
    apiKey: text("apiKey") || environment(server.keyFrom),
  };
}

/** One method of the LangChain object that stands in `config.model`. */
function langChain(name: string, { model }: Fields, method: string): (input: unknown) => Promise<unknown> {
  const call = isObject(model) ? model[method] : undefined;
  return typeof call === "function" ? call.bind(model) : invalid(`${name}.config.model must have ${method}().`);
}

export function parseLlm(given: unknown): LlmEndpoint | LlmWithFunction {
  const [provider, config] = provided("llm", given, "openai");
  if (provider === "langchain") {
    const invoke = langChain("llm", fields(config, ["model"]), "invoke");
    return {
      async complete({ messages }) {
        const reply = (await invoke(messages)) as { text?: string; content: string };
        return typeof reply === "string" ? reply : (reply.text ?? reply.content);
      },
    };
  }
  const endpoint = connect("llm", LLMS, provider, config);
  const { timeout, temperature, topP, top_p } = fields(config, [...CONNECTION, ...SAMPLING, "timeout"]);
  const settings = { ...endpoint, timeoutMs: timeout as number | undefined };
  // Mem0 does not send sampling settings to OpenAI either, whose newer models reject them.
  if (provider !== "anthropic") return settings;
  return { ...settings, provider, extraBody: temperature === undefined ? { top_p: topP ?? top_p } : { temperature } };
}

/** Returns what makes the embedder. Without a stated size of vector, that asks the model once. */
export function parseEmbedder(given: unknown, dimension: unknown): () => Promise<Embedder> {
  const [provider, config] = provided("embedder", given, "openai");
  const asked = count("embeddingDims", config.embeddingDims ?? config.embedding_dims ?? undefined, MAX_DIMENSIONS);
  const stated = asked ?? count("dimension", dimension, MAX_DIMENSIONS);
  const { model, embed } = provider === "langchain" ? langChainEmbedder(config) : httpEmbedder(provider, config, asked);
  fields(config, [...CONNECTION, "embeddingDims", "embedding_dims"]);
  return async () => {
    const dimensions = stated ?? (await embed(["dimensions"]))[0]?.length ?? 0;
    return { id: `${provider}/${model}/${dimensions}`, dimensions, embed };
  };
}

interface Model {
  model: string;
  embed(this: void, texts: string[]): Promise<number[][]>;
}

function langChainEmbedder(config: Fields): Model {
  const embed = langChain("embedder", config, "embedDocuments") as Model["embed"];
  const { model, modelName } = config.model as Fields;
  return { model: String(model ?? modelName ?? "unnamed"), embed: (texts) => embed(texts) };
}

function httpEmbedder(provider: string, config: Fields, dimensions: number | undefined): Model {
  const { baseUrl, model, apiKey } = connect("embedder", EMBEDDERS, provider, config);
  return {
    model,
    async embed(input) {
      const response = await fetch(`${baseUrl}/embeddings`, {
        method: "POST",
        headers: { "content-type": "application/json", ...(apiKey && { authorization: `Bearer ${apiKey}` }) },
        body: JSON.stringify({ model, input, encoding_format: "float", ...(provider === "openai" && { dimensions }) }),
        signal: AbortSignal.timeout(EMBEDDING_TIMEOUT_MS),
      });
      const body = (await response.json().catch(() => null)) as { data?: { index: number; embedding: number[] }[] };
      if (!response.ok || !Array.isArray(body?.data)) {
        const cure = "Check baseURL, model and apiKey in embedder.config.";
        throw new MemoryError("embedder_failed", `The embedder answered ${response.status}, with no vectors. ${cure}`);
      }
      return body.data.toSorted((a, b) => a.index - b.index).map(({ embedding }) => embedding);
    },
  };
}
