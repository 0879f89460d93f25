// Services that a reader is likely to have. A preset only fills in the form.
import { settings as words } from "../languages/words.ts";
import type { Endpoint } from "./endpoint.ts";

export interface Preset extends Omit<Endpoint, "apiKey"> {
  name: string;
}

export const presets: Preset[] = [
  { name: "Ollama", provider: "openai", baseUrl: "http://localhost:11434/v1", model: "qwen3:8b" },
  { name: "LM Studio", provider: "openai", baseUrl: "http://localhost:1234/v1", model: "" },
  { name: "Anthropic", provider: "anthropic", baseUrl: "https://api.anthropic.com", model: "claude-haiku-4-5" },
  { name: "OpenAI", provider: "openai", baseUrl: "https://api.openai.com/v1", model: "gpt-5-mini" },
  { name: "OpenRouter", provider: "openai", baseUrl: "https://openrouter.ai/api/v1", model: "openrouter/auto" },
  { name: "DeepSeek", provider: "openai", baseUrl: "https://api.deepseek.com", model: "deepseek-chat" },
  { name: "otherOpenAi", provider: "openai", baseUrl: "", model: "" },
  { name: "otherAnthropic", provider: "anthropic", baseUrl: "", model: "" },
];

export const labelOf = ({ name }: Preset) => (name === "otherOpenAi" || name === "otherAnthropic" ? words[name] : name);

export function presetOf({ provider, baseUrl }: Endpoint): Preset | undefined {
  return presets.find((preset) => preset.provider === provider && [baseUrl, ""].includes(preset.baseUrl));
}
