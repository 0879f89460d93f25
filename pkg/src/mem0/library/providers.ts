// Mem0's `llm` and `embedder` settings as purrsist's. The settings alone say where text is sent.

import { invalid, isObject } from "../../checks.js";
import { MemoryError } from "../../error.js";
import type { Embedder } from "../../model/embedder.js";
import type { LlmEndpoint, LlmWithFunction } from "../../options.js";
import { count, type Fields, fields, unsupported } from "../fields.js";

interface Server {
  url: string;
  /** The environment variable that may hold its key. */
  keyFrom?: string;
  /** The one from which Mem0, or the provider's SDK, takes another address. */
  urlFrom?: string;
  /** The app runs it, so it has no one address that its key belongs to. */
  selfHosted?: true;
  /** Mem0's default, where it never has to change. A vendor retires its chat models, so those have none. */
  model?: string;
}

const OPENAI = { url: "https://api.openai.com/v1", keyFrom: "OPENAI_API_KEY", urlFrom: "OPENAI_BASE_URL" };
const OLLAMA = "http://localhost:11434";
const LM_STUDIO = "http://localhost:1234/v1";

const keyed = (name: string, url: string): Server => ({ url, keyFrom: `${name}_API_KEY`, urlFrom: `${name}_API_BASE` });

const LLMS: Record<string, Server> = {
  openai: OPENAI,
  openai_structured: OPENAI,
  anthropic: { ...keyed("ANTHROPIC", "https://api.anthropic.com"), urlFrom: "ANTHROPIC_BASE_URL" },
  deepseek: keyed("DEEPSEEK", "https://api.deepseek.com"),
  groq: { url: "https://api.groq.com/openai/v1", keyFrom: "GROQ_API_KEY" },
  litellm: { ...keyed("LITELLM", "http://localhost:4000"), selfHosted: true },
  lmstudio: {
    url: LM_STUDIO,
    model: "lmstudio-community/Meta-Llama-3.1-70B-Instruct-GGUF/Meta-Llama-3.1-70B-Instruct-IQ2_M.gguf",
  },
  minimax: keyed("MINIMAX", "https://api.minimax.io/v1"),
  mistral: { url: "https://api.mistral.ai/v1", keyFrom: "MISTRAL_API_KEY" },
  ollama: { url: OLLAMA, model: "llama3.1:8b" },
  sarvam: keyed("SARVAM", "https://api.sarvam.ai/v1"),
  together: keyed("TOGETHER", "https://api.together.ai/v1"),
  vllm: {
    ...keyed("VLLM", "http://localhost:8000/v1"),
    urlFrom: "VLLM_BASE_URL",
    selfHosted: true,
    model: "Qwen/Qwen2.5-32B-Instruct",
  },
  xai: keyed("XAI", "https://api.x.ai/v1"),
};

/** Stored vectors are known by their model's name, so these names stay as they are. */
const EMBEDDERS: Record<string, Server> = {
  openai: { ...OPENAI, model: "text-embedding-3-small" },
  lmstudio: { url: LM_STUDIO, model: "nomic-ai/nomic-embed-text-v1.5-GGUF/nomic-embed-text-v1.5.f16.gguf" },
  ollama: { url: OLLAMA, model: "nomic-embed-text:latest" },
};

const ADDRESSES = ["baseURL", "vllmBaseURL", "vllm_base_url", "lmstudio_base_url", "url"] as const;
const CONNECTION = [...ADDRESSES, "apiKey", "model"] as const;
const SAMPLING = ["temperature", "topP", "top_p", "maxTokens", "max_tokens"] as const;
const SIZES = ["embeddingDims", "embedding_dims"];
const MAX_DIMENSIONS = 8192;
const EMBEDDING_TIMEOUT_MS = 120_000;

const environment = (name: string | undefined) => (name && globalThis.process?.env?.[name]) || undefined;
const originOf = (url: string | undefined) => (url && URL.canParse(url) ? new URL(url).origin : url);

/** A setting of the form `{ provider, config }`. */
export function provided(name: string, given: unknown, byDefault: string): [provider: string, config: Fields] {
  const { provider = byDefault, config = {} } = isObject(given) ? fields(given, ["provider", "config"]) : {};
  if (isObject(given) && typeof provider === "string" && isObject(config)) return [provider.toLowerCase(), config];
  return invalid(`${name} must be { provider, config }.`);
}

/** The same for a setting that sends text somewhere. With only an address, it speaks OpenAI's protocol. */
function named(name: string, given: unknown): [provider: string, config: Fields] {
  const [provider, config] = provided(name, given, "");
  if (provider === "" && !ADDRESSES.some((key) => config[key])) {
    invalid(`${name} names no provider. Give ${name}.provider, or leave ${name} out to send nothing.`);
  }
  return [provider || "openai", config];
}

/** Where the settings give no address, it is the provider's own, unless there is a sign that another was meant. */
function defaultAddress(name: string, { url, urlFrom }: Server, config: Fields): string {
  const blank = ADDRESSES.find((key) => key in config);
  if (blank) invalid(`${name}.config.${blank} has no value. Give an address, or leave it out to use ${url}.`);
  if (originOf(environment(urlFrom) ?? url) !== originOf(url)) {
    const cure = `Set ${name}.config.baseURL to process.env.${urlFrom}, or to "${url}".`;
    invalid(`${urlFrom} is set, and the settings do not say whether to use it. ${cure}`);
  }
  return url;
}

/** A key in the environment may be there for another purpose, so it goes only to the server that it is for. */
function keyFor(url: string, server: Server): string | undefined {
  const isItsOwn = server.selfHosted || originOf(url) === originOf(environment(server.urlFrom) ?? server.url);
  return isItsOwn ? environment(server.keyFrom) : undefined;
}

function connect(name: string, servers: Record<string, Server>, provider: string, config: Fields, others: string[]) {
  if (!Object.hasOwn(servers, provider)) {
    const known = [...Object.keys(servers), "langchain"].join(", ");
    const cure = `Use one of ${known}. "openai" with a baseURL reaches any compatible server.`;
    unsupported(`the ${name} provider ${JSON.stringify(provider)}`, cure);
  }
  fields(config, [...CONNECTION, ...others]);
  const server = servers[provider]!;
  const text = (key: string) => {
    const value = config[key] ?? "";
    return typeof value === "string" ? value : invalid(`${name}.config.${key} must be a string.`);
  };
  const url = (ADDRESSES.map(text).find(Boolean) ?? defaultAddress(name, server, config)).replace(/\/$/, "");
  // Mem0 is given the address of Ollama's own API, and the compatible one lies below it.
  const baseUrl = provider === "ollama" && !url.endsWith("/v1") ? `${url}/v1` : url;
  // A server with one model, such as llama.cpp's, takes any name. One with several says that it knows none by this.
  const model = text("model") || server.model || (url === server.url ? "" : "default");
  if (!model) invalid(`${name}.config.model is missing. Name a model that ${provider} serves: there is no default.`);
  return { baseUrl, model, apiKey: text("apiKey") || keyFor(url, server) };
}

/** One method of the LangChain object that stands in `config.model`. */
function langChain(name: string, { model }: Fields, method: string): (input: unknown) => Promise<unknown> {
  const call = isObject(model) ? model[method] : undefined;
  return typeof call === "function" ? call.bind(model) : invalid(`${name}.config.model must have ${method}().`);
}

export function parseLlm(given: unknown): LlmEndpoint | LlmWithFunction {
  const [provider, config] = named("llm", given);
  if (provider === "langchain") {
    const invoke = langChain("llm", fields(config, ["model"]), "invoke");
    return {
      async complete({ messages }) {
        const reply = (await invoke(messages)) as { text?: string; content: string };
        return typeof reply === "string" ? reply : (reply.text ?? reply.content);
      },
    };
  }
  const endpoint = connect("llm", LLMS, provider, config, [...SAMPLING, "timeout"]);
  const [timeout, temperature, topP] = [config.timeout, config.temperature, config.topP ?? config.top_p].map(
    (value) => value ?? undefined,
  );
  const settings = { ...endpoint, timeoutMs: timeout as number | undefined };
  // Mem0 does not send sampling settings to OpenAI either, whose newer models reject them.
  if (provider !== "anthropic") return settings;
  return { ...settings, provider, extraBody: temperature === undefined ? { top_p: topP } : { temperature } };
}

/** Returns what makes the embedder. Without a stated size of vector, that asks the model once. */
export function parseEmbedder(given: unknown, dimension: unknown): () => Promise<Embedder> {
  const [provider, config] = named("embedder", given);
  const asked = count("embeddingDims", config.embeddingDims ?? config.embedding_dims ?? undefined, MAX_DIMENSIONS);
  const stated = asked ?? count("dimension", dimension, MAX_DIMENSIONS);
  const { model, embed } = provider === "langchain" ? langChainEmbedder(config) : httpEmbedder(provider, config, asked);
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
  const embed = langChain("embedder", fields(config, [...CONNECTION, ...SIZES]), "embedDocuments") as Model["embed"];
  const { model, modelName } = config.model as Fields;
  return { model: String(model ?? modelName ?? "unnamed"), embed: (texts) => embed(texts) };
}

function httpEmbedder(provider: string, config: Fields, dimensions: number | undefined): Model {
  const { baseUrl, model, apiKey } = connect("embedder", EMBEDDERS, provider, config, SIZES);
  return {
    model,
    async embed(input) {
      const response = await fetch(`${baseUrl}/embeddings`, {
        method: "POST",
        headers: { "content-type": "application/json", ...(apiKey && { authorization: `Bearer ${apiKey}` }) },
        body: JSON.stringify({ model, input, encoding_format: "float", ...(provider === "openai" && { dimensions }) }),
        // A redirect would take the text to a server that the settings do not name.
        redirect: "manual",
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
