// An app's own Worker, which serves purrsist under a path, and imports what is posted to /upload.
import { createHandler, getMemory } from "purrsist/cloudflare";

export { PurrsistDirectory, PurrsistMemory } from "purrsist/cloudflare";

const handler = createHandler({ basePath: "/memory" });

export default {
  async fetch(request, env, context) {
    if (new URL(request.url).pathname !== "/upload") return handler.fetch(request, env, context);
    return Response.json(await getMemory(env, "uploader").import(request.body));
  },
};
