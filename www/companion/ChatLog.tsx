// The chat so far. Turns from beyond the cat's horizon are tucked away, as they are from the cat.
import { useEffect, useLayoutEffect, useRef } from "preact/hooks";
import { hrefOf, type Reading } from "../app/state.ts";
import { Cat } from "../cat/Cat.tsx";
import { companion as words } from "../languages/words.ts";
import { endpoint } from "../settings/endpoint.ts";
import { talkOf } from "./asking.ts";
import { chat, depth, soughtTurn, type Turn } from "./conversation.ts";
import { turnElementId, TurnView } from "./TurnView.tsx";
import { Unfinished } from "./Unfinished.tsx";

/** Within this many pixels of the end, the log follows what arrives. */
const NEAR_END = 48;
const SETTINGS = hrefOf({ name: "settings" });

const positionOf = ({ item }: Turn) => item.place?.position ?? 0;

export function ChatLog({ page }: { page: Reading }) {
  const log = useRef<HTMLDivElement>(null);
  const following = useRef(true);
  const { reply, trouble } = talkOf(page);
  const loaded = chat.value?.book === page.book.id ? chat.value : undefined;
  const all = loaded?.turns ?? [];
  const turns = all.filter((turn) => positionOf(turn) <= page.horizon);
  const pending = reply.value;
  const arriving = pending && !all.some(({ item }) => item.id === pending.id);
  const last = turns.at(-1)?.item;

  useLayoutEffect(() => {
    if (pending) following.current = true;
  }, [pending?.id]);

  useLayoutEffect(() => {
    if (!following.current || !log.current) return;
    // A reply of quotations arrives whole, so it is read from its top.
    const quoted = !arriving && !trouble.value && last?.metadata.quoting === true;
    const top = quoted && document.getElementById(turnElementId(last.id));
    log.current.scrollTop = top ? top.offsetTop - 2 * NEAR_END : log.current.scrollHeight;
  }, [last?.id, pending?.text, arriving, trouble.value]);

  const sought = soughtTurn.value;
  useEffect(() => {
    const turn = all.find(({ item }) => item.id === sought);
    if (!sought || !turn) return;
    const element = document.getElementById(turnElementId(sought));
    if (!element) return page.hold(positionOf(turn));
    following.current = false;
    element.scrollIntoView({ block: "center" });
    element.focus({ preventScroll: true });
    soughtTurn.value = undefined;
  });

  return (
    <div
      ref={log}
      class="chat-log"
      role="log"
      // A reply is announced once, when it is whole.
      aria-live="off"
      aria-label={words.log}
      tabIndex={0}
      onScroll={({ currentTarget: { scrollHeight, scrollTop, clientHeight } }) => {
        following.current = scrollHeight - scrollTop - clientHeight < NEAR_END;
      }}
    >
      {loaded?.more && (
        <button class="chip" onClick={() => (depth.value = Math.min(depth.value * 2, 10_000))}>
          {words.earlier}
        </button>
      )}
      {loaded && turns.length === 0 && !pending && (
        <div class="companion-empty">
          <Cat mood="happy" size={88} />
          <h3>{words.hello}</h3>
          <p>{words.empty}</p>
          {!endpoint.value && (
            <p>
              {words.quotesOnly} <a href={SETTINGS}>{words.connect}</a>
            </p>
          )}
        </div>
      )}
      {turns.map((turn) => (
        <TurnView key={turn.item.id} turn={turn} />
      ))}
      {arriving && (
        <article class="turn turn-cat" aria-label={words.name} aria-busy="true">
          {pending.text ? <p dir="auto">{pending.text}</p> : <small>{words.thinking}</small>}
        </article>
      )}
      {!pending && last === all.at(-1)?.item && <Unfinished page={page} turns={turns} />}
      {turns.length < all.length && (
        <button
          class="chip"
          onClick={() => {
            page.hold(Math.max(...all.map(positionOf)));
            log.current?.focus();
          }}
        >
          {words.tucked(all.length - turns.length)}
        </button>
      )}
    </div>
  );
}
