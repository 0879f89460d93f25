// Facts in the order of time, each with the words that it came from and the fact that replaced it.

import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { listUpTo } from "../../follow.js";
import type { Item, ListOptions } from "../../generated/types.js";
import type { Memory } from "../../memory.js";
import { clip, Empty, hasEnded, More, Problem, RecordLink, Waiting } from "../parts.js";
import { itemsOf, useAction, useDraft, useRead } from "../reads.js";
import { useScreen } from "../screen.js";

const PAGE = 50;

const since = (fact: Item) => fact.validFrom ?? fact.at;

async function readFacts(memory: Memory, count: number, view: ListOptions) {
  const { items, hasMore } = await listUpTo(memory, count, { ...view, kinds: ["fact"], ended: true, order: "desc" });
  const related = await itemsOf(
    memory,
    items.flatMap((fact) => [fact.sources?.[0], fact.supersededBy]),
  );
  const facts = items.toSorted((a, b) => Date.parse(since(b)) - Date.parse(since(a)));
  return { facts, hasMore, related: new Map<string | undefined, Item>(related.map((item) => [item.id, item])) };
}

export function Timeline(): JSX.Element {
  const { words, view } = useScreen();
  const [count, setCount] = useState(PAGE);
  const { data, error } = useRead((memory) => readFacts(memory, count, view), [count]);
  return (
    <>
      <NewFact />
      <Backlog />
      {!data && <Waiting error={error} />}
      {data?.facts.length === 0 && (
        <Empty title={words.facts.empty} hint={words.facts.emptyHint}>
          <slot name="no-facts" />
        </Empty>
      )}
      <ol class="memory-timeline">
        {data?.facts.map((fact) => (
          <Fact
            key={fact.id}
            fact={fact}
            source={data.related.get(fact.sources?.[0])}
            successor={data.related.get(fact.supersededBy)}
          />
        ))}
      </ol>
      {data?.hasMore && <More onClick={() => setCount(count + PAGE)} />}
    </>
  );
}

function Fact({ fact, source, successor }: { fact: Item; source?: Item; successor?: Item }): JSX.Element {
  const { words, speech } = useScreen();
  const others = (fact.sources?.length ?? 0) - 1;
  return (
    <li class={hasEnded(fact) ? "memory-ended" : undefined}>
      <time dateTime={since(fact)}>{speech.day(since(fact))}</time>
      <div>
        <RecordLink item={fact} />
        {fact.immutable && <span class="chip memory-pinned">{words.pinned}</span>}
        {fact.scope && <bdi class="chip">{fact.scope}</bdi>}
        {fact.validTo && (
          <p class="memory-aside">
            {words.facts.until(speech.day(fact.validTo))}
            {words.space}
            {successor && (
              <>
                {words.facts.replacedBy} <Quoted item={successor} />
              </>
            )}
          </p>
        )}
        {source && (
          <p class="memory-aside">
            {words.facts.from} <Quoted item={source} /> {others > 0 && words.facts.moreSources(others)}
          </p>
        )}
      </div>
    </li>
  );
}

function Quoted({ item }: { item: Item }): JSX.Element {
  const screen = useScreen();
  return (
    <button type="button" class="memory-quoted" onClick={() => screen.open(item.id)}>
      <q dir="auto">{clip(item.text, 140)}</q>
    </button>
  );
}

function NewFact(): JSX.Element {
  const { words, settings } = useScreen();
  const [text = "", setText] = useDraft("fact");
  const { run, error } = useAction();
  const submit = (event: Event) => {
    event.preventDefault();
    const options = { scope: settings.scope.value };
    if (text.trim()) void run((memory) => memory.remember(text.trim(), options).then(() => setText(undefined)));
  };
  return (
    <form onSubmit={submit}>
      <div class="memory-row">
        <label class="field">
          <span class="memory-label">{words.facts.add}</span>
          <input
            dir="auto"
            required
            placeholder={words.facts.addPlaceholder}
            value={text}
            onInput={(event) => setText(event.currentTarget.value)}
          />
        </label>
        <button class="button">{words.facts.addButton}</button>
      </div>
      <Problem error={error} />
    </form>
  );
}

/** Extraction waits for a lull, or for a network, and a user who looks here wants to know. */
function Backlog(): JSX.Element | null {
  const { words, stats } = useScreen();
  const { run, busy, error } = useAction();
  const [waiting, failed] = [stats.value?.pending.llm ?? 0, stats.value?.failed ?? 0];
  if (waiting + failed === 0) return null;
  const catchUp = (memory: Memory) => memory.retry().then(() => memory.flush());
  return (
    <div class="memory-backlog">
      <p class="memory-aside">{failed > 0 ? words.facts.failed(failed) : words.facts.waiting(waiting)}</p>
      <button type="button" class="button" aria-disabled={busy} onClick={() => run(catchUp)}>
        {busy ? words.transfer.working : failed > 0 ? words.facts.retry : words.facts.now}
      </button>
      <Problem error={error} />
    </div>
  );
}
