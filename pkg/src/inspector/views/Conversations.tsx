// The conversations, the latest first, and one of them message by message.

import type { JSX } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { listUpTo } from "../../follow.js";
import type { Conversation, Filter } from "../../generated/types.js";
import { clip, Empty, field, More, Records, Waiting } from "../parts.js";
import { useRead } from "../reads.js";
import { useScreen } from "../screen.js";

const PAGE = 20;
const TITLE_LENGTH = 80;

type Titled = Conversation & { title: string };

const filterOf = ({ id, scope }: Conversation): Filter => ({ conversation: id, scope: scope ?? { exists: false } });

export function Conversations(): JSX.Element {
  const screen = useScreen();
  const {
    words: { conversations: words },
    speech,
  } = screen;
  const [count, setCount] = useState(PAGE);
  const [chosen, setChosen] = useState<Titled>();
  const { data, error } = useRead(
    async (memory) => {
      const all = await memory.conversations(screen.view);
      const titled = all.slice(0, count).map(async (conversation) => {
        const filter = { ...filterOf(conversation), role: "user" } as const;
        const [first] = (await memory.list({ ...screen.view, filter, kinds: ["message"], limit: 1 })).items;
        const title = first && (field(first, "title") ?? clip(first.text, TITLE_LENGTH));
        return { ...conversation, title: title || conversation.id };
      });
      return { shown: await Promise.all(titled), total: all.length };
    },
    [count],
  );
  if (chosen) return <Messages conversation={chosen} onLeave={() => setChosen(undefined)} />;
  if (!data) return <Waiting error={error} />;
  if (data.total === 0) return <Empty title={words.empty} hint={words.emptyHint} />;
  return (
    <>
      <p class="memory-aside">{words.count(data.total)}</p>
      <ul class="memory-list">
        {data.shown.map((conversation) => (
          <li key={JSON.stringify([conversation.id, conversation.scope])} class="card" part="card">
            <p class="memory-origin">
              <strong>{words.messages(conversation.messages)}</strong>
              {conversation.scope && <bdi>{conversation.scope}</bdi>}
              <span>{speech.days(conversation.firstAt, conversation.lastAt)}</span>
            </p>
            <button type="button" class="memory-text" dir="auto" onClick={() => setChosen(conversation)}>
              <span>{conversation.title}</span>
            </button>
          </li>
        ))}
      </ul>
      {data.total > count && <More onClick={() => setCount(count + PAGE)} />}
    </>
  );
}

function Messages({ conversation, onLeave }: { conversation: Titled; onLeave: () => void }): JSX.Element {
  const screen = useScreen();
  const words = screen.words.conversations;
  const [count, setCount] = useState(2 * PAGE);
  const [filter, heading] = [filterOf(conversation), useRef<HTMLHeadingElement>(null)];
  const { data, error } = useRead(
    (memory) => listUpTo(memory, count, { ...screen.view, filter, kinds: ["message"] }),
    [count],
  );
  useLayoutEffect(() => {
    const view = heading.current!.closest<HTMLElement>("#view");
    heading.current!.focus();
    return () => view?.focus({ preventScroll: true });
  }, []);
  return (
    <>
      <h2 ref={heading} tabIndex={-1} dir="auto">
        {conversation.title}
      </h2>
      <div class="memory-actions">
        <button type="button" class="button" onClick={onLeave}>
          {words.back}
        </button>
        <button
          type="button"
          class="button danger"
          onClick={() => screen.askToForget(filter, conversation.title, onLeave)}
        >
          {words.forget}
        </button>
      </div>
      {data ? <Records items={data.items} /> : <Waiting error={error} />}
      {data?.hasMore && <More onClick={() => setCount(2 * count)} />}
    </>
  );
}
