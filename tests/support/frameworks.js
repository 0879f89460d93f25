// Each framework's real client, pointed at a scripted chat.
import { ChatOpenAI } from "@langchain/openai";
import { OpenAIChatCompletionsModel, OpenAIResponsesModel, setTracingDisabled } from "@openai/agents";
import OpenAI from "openai";

setTracingDisabled(true);

export const langChainModel = ({ baseURL }) =>
  new ChatOpenAI({ model: "m", apiKey: "test", maxRetries: 0, configuration: { baseURL } });

export function agentsModel({ baseURL }, protocol = "chat") {
  const Model = protocol === "chat" ? OpenAIChatCompletionsModel : OpenAIResponsesModel;
  return new Model(new OpenAI({ baseURL, apiKey: "test", maxRetries: 0 }), "m");
}
