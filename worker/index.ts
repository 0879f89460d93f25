import { createHandler } from "purrsist/cloudflare";

export { PurrsistDirectory, PurrsistMemory } from "purrsist/cloudflare";

export default createHandler();
