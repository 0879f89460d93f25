// A POST that does not keep the process alive. Node's own `fetch` has no way to say that.

import { request as http } from "node:http";
import { request as https } from "node:https";
import { text } from "node:stream/consumers";

export const quietFetch: typeof fetch = (url, init) =>
  new Promise((resolve, reject) => {
    const address = new URL(url as string);
    const { method, headers, signal, body } = init as { method: string; signal: AbortSignal; body: string } & {
      headers: Record<string, string>;
    };
    const request = (address.protocol === "https:" ? https : http)(address, { method, headers, signal }, (reply) => {
      const head = { status: reply.statusCode!, headers: { "content-type": reply.headers["content-type"] ?? "" } };
      text(reply)
        .then((whole) => new Response(whole, head))
        .then(resolve, reject);
    });
    request.on("socket", (socket) => socket.unref());
    request.on("error", reject).end(body);
  });
