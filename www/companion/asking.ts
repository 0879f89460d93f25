// Asking the cat, and the reply on its way. Each book has its own, and a reply goes on when its book is left.
import { signal } from "@preact/signals";
import type { AddOptions, Item } from "purrsist";
import { getMemory, withMemory } from "../app/memory.ts";
import type { Reading, Selection } from "../app/state.ts";
import { noticeText } from "../model/offer.ts";
import type { Trouble } from "../settings/trouble.ts";
import { answer, type Details } from "./answer.ts";
import { chat, loadChat } from "./conversation.ts";
import { draftOf, dropDraft, keepDraft } from "./drafts.ts";
import { onlyAsks } from "./quoting.ts";
import type { Question } from "./recall.ts";
import { aboutPassage, chatOf, detail, horizonOf, whereabouts } from "./records.ts";

class Talk {
  readonly reply = signal<{ id: string; text: string; stop(): void } | undefined>(undefined);
  readonly trouble = signal<Trouble | undefined>(undefined);
  /** The passage that the next message is about. */
  readonly attached = signal<(Selection & { pageStart: number }) | undefined>(undefined);
}

const talks = new Map<string, Talk>();

export function talkOf({ book: { id } }: Reading): Talk {
  if (!talks.has(id)) talks.set(id, new Talk());
  return talks.get(id)!;
}

/** The tab that is receiving a reply holds this lock, and the browser frees it when the tab is gone. */
const lockOf = (reply: string) => `inglenook.reply.${reply}`;

const whereOf = (page: Reading): AddOptions => ({
  conversation: chatOf(page.book.id),
  place: horizonOf(page),
  metadata: { type: "chat", ...whereabouts(page) },
});

/** A reply often repeats the book, so extraction never sees one. */
async function storeReply(id: string, content: string, details: Details, where: AddOptions | undefined) {
  await withMemory((memory) =>
    memory.add({ id, role: "assistant", content, metadata: details }, { ...where, infer: false }),
  );
}

/** Stores the message, calls `onStored`, then answers. Resolves to the reply's text. */
export function ask(text: string, page: Reading, onStored: () => void): Promise<string> {
  const { attached } = talkOf(page);
  const [id, passage] = [crypto.randomUUID(), attached.peek()];
  noticeText(text);
  return respond({ id, text, quote: passage?.text, page }, async () => {
    // The passage stays out of the content, so that the book's words are never taken for the reader's.
    const about = aboutPassage(passage);
    await (await getMemory()).add({ id, content: text, metadata: { asks: onlyAsks(text), ...about } }, whereOf(page));
    attached.value = undefined;
    onStored();
  });
}

/** Answers a stored message anew. Its earlier reply stays until there is another. */
export function askAgain(message: Item, earlier: Item | undefined, page: Reading): Promise<string> {
  return respond({ id: message.id, text: message.text, quote: detail(message, "quote"), page, replaces: earlier?.id });
}

async function respond(question: Question, first?: () => Promise<void>): Promise<string> {
  const { page, replaces } = question;
  const [book, where, { reply, trouble }] = [page.book.id, whereOf(page), talkOf(page)];
  const stopper = new AbortController();
  const pending = { id: crypto.randomUUID(), text: "", stop: () => stopper.abort() };
  const draft = { book, name: "reply", ids: { reply: pending.id, question: question.id }, where };
  const last = chat.peek()?.turns.findLast(({ item }) => item.role === "assistant")?.item;
  // A browser breaks the connection while it closes the page, which must not pass for the model's failure.
  let isLeaving = false;
  const leave = () => void (isLeaving = true);
  addEventListener("beforeunload", leave);
  page.hold();
  trouble.value = undefined;
  reply.value = pending;
  try {
    await first?.();
    return await navigator.locks.request(lockOf(pending.id), async () => {
      const said = await answer(question, last?.metadata.reason === "unset", stopper.signal, (text) => {
        reply.value = { ...pending, text };
        keepDraft({ ...draft, text });
      });
      trouble.value = said.trouble;
      // The draft stays, for `recoverReply` at the next visit.
      if (said.trouble && isLeaving) return "";
      // If a second try fails and falls back to quoting, the earlier reply stays.
      if (!said.text || (replaces && said.details.quoting)) return "";
      await storeReply(pending.id, said.text, said.details, where);
      dropDraft(draft);
      if (replaces) await (await getMemory()).delete(replaces);
      if (chat.peek()?.book === book) await loadChat(book);
      return said.text;
    });
  } finally {
    removeEventListener("beforeunload", leave);
    reply.value = undefined;
  }
}

/** Stores as much of a reply as had come when its page was closed. */
export async function recoverReply(book: string): Promise<void> {
  const draft = draftOf({ book, name: "reply" });
  if (!draft?.ids) return;
  const { text, ids, where } = draft;
  await navigator.locks.request(lockOf(ids.reply), { ifAvailable: true }, async (lock) => {
    if (!lock) return;
    const memory = await getMemory();
    const isAwaited = (await memory.get(ids.question)) && !(await memory.get(ids.reply));
    if (isAwaited) await storeReply(ids.reply, text, { used: [], cut: true, cutBy: "closing" }, where);
    dropDraft(draft);
  });
}
