// `purrsist/langchain`: LangGraph's store, and a retriever, a message history and tools for LangChain.

export type { ToolChoice } from "../tools/tools.js";
export type { TranscriptOptions } from "../transcript.js";
export { PurrsistChatMessageHistory } from "./history.js";
export { PurrsistRetriever } from "./retriever.js";
export { PurrsistStore } from "./store.js";
export { memoryTools } from "./tools.js";
