// The LLM relay: OpenAI's chat route behind a user's token, so that a page ships no API key.

import { Hono } from "../../../libraries/hono.js";
import { PREFIX } from "../../../remote/routes.js";
import { HttpError } from "../failure.js";
import { actFor, type Gateway, namedUser, readJson } from "../gateway.js";
import { reserve } from "./budget.js";
import { parseChat } from "./request.js";
import { relayStream } from "./stream.js";
import { callUpstream, parseReply, tokensIn } from "./upstream.js";

export const relayRoutes = new Hono<Gateway>().post(`${PREFIX}/llm/chat/completions`, async (c) => {
  const { relay } = c.var.settings;
  // Not 503, which clients would try again.
  if (!relay)
    throw new HttpError(404, "not_configured", "The LLM relay is off. Set PURRSIST_RELAY_MODEL to turn it on.");
  const user = await actFor(c, namedUser(c));
  const chat = parseChat(await readJson(c), relay);
  const settle = await reserve(c.env, user, chat.mostTokens, relay.tokensPerDay);
  // The caller's signal is not passed on, so only a fault of the LLM's leads to this refund.
  const upstream = await callUpstream(chat, relay).catch(async (thrown: unknown) => {
    await settle(0);
    throw thrown;
  });
  if (chat.stream) {
    return c.body(relayStream(upstream, chat, relay, settle), 200, { "content-type": "text/event-stream" });
  }
  const reply = parseReply(await upstream.text().catch(() => ""), relay);
  await settle(tokensIn(reply));
  return Response.json(reply);
});
