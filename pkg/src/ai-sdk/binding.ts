// Keeping a prompt acceptable to Claude, and cached, although a note is sent with one turn and never again.
//
// Claude refuses a thinking block unless all before it is as it was when the block was made. So each block gets a
// stamp of what the middleware did to that prompt, which comes back with the app's history. A block is sent again only
// where the stamp still holds.

import { hash } from "./hash.js";
import type { PromptMessage } from "./messages.js";

type Options = Record<string, Record<string, unknown> | undefined>;
type Part = { type: string; providerOptions?: Options; providerMetadata?: Options };
type Message = PromptMessage & { providerOptions?: Options };

/** `at` is when the turn's note was made. `prefix` is a hash of that note and of the thinking that was sent. */
export type Stamp = { at: number; prefix: string };

/** Anthropic takes no more in one request, its automatic one included. */
const MOST_BREAKPOINTS = 4;

const partsOf = ({ content }: PromptMessage): readonly Part[] => (typeof content === "string" ? [] : content);

function signatureOf(options: Options | undefined): unknown {
  return Object.values(options ?? {})
    .map((fields) => fields?.signature ?? fields?.redactedData)
    .find(Boolean);
}

const isBound = (part: Part) => part.type === "reasoning" && signatureOf(part.providerOptions) !== undefined;
const stampOf = (part: Part) => part.providerOptions?.purrsist as Partial<Stamp> | undefined;

/** When the note of the turn with these messages was made, if the model has thought since. */
export function noteTime(turn: readonly PromptMessage[]): number | undefined {
  const last = turn.flatMap(partsOf).findLast(isBound);
  const at = last && stampOf(last)?.at;
  return typeof at === "number" ? at : undefined;
}

/** The prompt with the note at this position, and without the thinking that was made for another prompt. */
export async function withNote(prompt: readonly PromptMessage[], position: number, note: string) {
  const sent: PromptMessage[] = [];
  let prefix = "none";
  for (const [n, message] of [...prompt, undefined].entries()) {
    if (n === position && note) {
      sent.push({ role: "user", content: [{ type: "text", text: note } as Part] });
      prefix = await hash(prefix, note);
    }
    if (!message) break;
    if (!partsOf(message).some(isBound)) {
      sent.push(message);
      continue;
    }
    // An app may have joined several replies into one message, so each block is judged where it stands.
    const content: Part[] = [];
    let replyPrefix: string | undefined;
    for (const part of partsOf(message)) {
      if (isBound(part)) {
        const made = stampOf(part)?.prefix;
        if (made === undefined || (made !== prefix && made !== replyPrefix)) continue;
        [replyPrefix, prefix] = [made, await hash(prefix, signatureOf(part.providerOptions))];
      }
      content.push(part);
    }
    if (content.length > 0) sent.push({ ...message, content });
  }
  return { sent, prefix };
}

/** A part of a reply, or of its stream, with the stamp if it is bound. */
export function stamped<Given extends Part>(part: Given, stamp: Stamp): Given {
  if (!part.type.startsWith("reasoning") || signatureOf(part.providerMetadata) === undefined) return part;
  return { ...part, providerMetadata: { ...part.providerMetadata, purrsist: stamp } };
}

const breakpointOf = (options: Options | undefined) =>
  options?.anthropic?.cacheControl ?? options?.anthropic?.cache_control;

/**
 * Anthropic's automatic caching marks the end of the prompt, which lies past the note, so no later turn begins with
 * it. If the app has asked for that, the messages at these positions are marked too, as far as there is room.
 */
export function markedForCache(
  call: { prompt: readonly Message[]; tools?: readonly object[] | undefined; providerOptions?: Options | undefined },
  positions: number[],
): readonly PromptMessage[] {
  const cacheControl = breakpointOf(call.providerOptions);
  if (!cacheControl) return call.prompt;
  const marks = (holders: readonly { providerOptions?: Options }[]) =>
    holders.filter((holder) => breakpointOf(holder.providerOptions)).length;
  const marksIn = (message: Message) => marks([message, ...partsOf(message)]);
  const used = call.prompt.reduce((sum, message) => sum + marksIn(message), 1 + marks(call.tools ?? []));
  const chosen = positions
    .filter((n) => call.prompt[n] && marksIn(call.prompt[n]) === 0)
    .slice(0, Math.max(0, MOST_BREAKPOINTS - used));
  return call.prompt.map((message, n) => {
    if (!chosen.includes(n)) return message;
    const anthropic = { ...message.providerOptions?.anthropic, cacheControl };
    return { ...message, providerOptions: { ...message.providerOptions, anthropic } };
  });
}
