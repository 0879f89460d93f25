// An app's own Worker, which serves purrsist under a path.
import { createHandler } from "purrsist/cloudflare";

export { PurrsistDirectory, PurrsistMemory } from "purrsist/cloudflare";

export default createHandler({ basePath: "/memory" });
