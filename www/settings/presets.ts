// Services that a reader is likely to have. A preset only fills in the form.
// It names no model, because services retire them. The form asks the service for its list.
import { settings as words } from "../languages/words.ts";
import type { Endpoint } from "./endpoint.ts";

export interface Preset extends Pick<Endpoint, "provider" | "baseUrl"> {
  name: string;
}

export const presets: Preset[] = [
  { name: "Ollama", provider: "openai", baseUrl: "http://localhost:11434/v1" },
  { name: "LM Studio", provider: "openai", baseUrl: "http://localhost:1234/v1" },
  { name: "Anthropic", provider: "anthropic", baseUrl: "https://api.anthropic.com" },
  { name: "OpenAI", provider: "openai", baseUrl: "https://api.openai.com/v1" },
  { name: "OpenRouter", provider: "openai", baseUrl: "https://openrouter.ai/api/v1" },
  { name: "DeepSeek", provider: "openai", baseUrl: "https://api.deepseek.com" },
  { name: "otherOpenAi", provider: "openai", baseUrl: "" },
  { name: "otherAnthropic", provider: "anthropic", baseUrl: "" },
];

export const labelOf = ({ name }: Preset) => (name === "otherOpenAi" || name === "otherAnthropic" ? words[name] : name);

export function presetOf({ provider, baseUrl }: Endpoint): Preset | undefined {
  return presets.find((preset) => preset.provider === provider && [baseUrl, ""].includes(preset.baseUrl));
}
