// Facts in the order of time, each with the words that it came from and the fact that replaced it.
import { useState } from "preact/hooks";
import type { Item, Memory } from "purrsist";
import { progress } from "../app/memory.ts";
import { hrefOf } from "../app/state.ts";
import { dayOf } from "../languages/format.ts";
import { app, remembered as words } from "../languages/words.ts";
import { noticeText } from "../model/offer.ts";
import { endpoint } from "../settings/endpoint.ts";
import { hasEnded } from "./describe.ts";
import { Empty, hrefOfRecord, Problem, RecordLink, Waiting } from "./parts.tsx";
import { itemsOf, latest, useAction, useRead } from "./reads.ts";

const PAGE = 50;

const since = (fact: Item) => fact.validFrom ?? fact.at;

async function readFacts(memory: Memory, count: number) {
  const { items, more } = await latest(memory, count, { kinds: ["fact"], ended: true });
  const related = await itemsOf(
    memory,
    items.flatMap((fact) => [fact.sources?.[0], fact.supersededBy]),
  );
  const facts = items.toSorted((a, b) => Date.parse(since(b)) - Date.parse(since(a)));
  return { facts, more, related: new Map<string | undefined, Item>(related.map((item) => [item.id, item])) };
}

export function Timeline() {
  const [count, setCount] = useState(PAGE);
  const { data, error } = useRead((memory) => readFacts(memory, count), [count]);
  return (
    <>
      <NewFact />
      <Backlog />
      {!data && <Waiting error={error} />}
      {data?.facts.length === 0 && (
        <Empty title={words.facts.empty} hint={endpoint.value ? words.facts.emptyHint : words.facts.needsModel}>
          {!endpoint.value && (
            <a class="button" href={hrefOf({ name: "settings" })}>
              {words.facts.toSettings}
            </a>
          )}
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
      {data?.more && (
        <button type="button" class="button memory-more" onClick={() => setCount(count + PAGE)}>
          {words.more}
        </button>
      )}
    </>
  );
}

function Fact({ fact, source, successor }: { fact: Item; source?: Item; successor?: Item }) {
  const others = (fact.sources?.length ?? 0) - 1;
  return (
    <li class={hasEnded(fact) ? "memory-ended" : undefined}>
      <time dateTime={since(fact)}>{dayOf(since(fact))}</time>
      <div>
        <RecordLink item={fact} />
        {fact.immutable && <span class="chip memory-pinned">{words.pinned}</span>}
        {fact.validTo && (
          <p class="memory-aside">
            {words.facts.until(dayOf(fact.validTo))}
            {app.space}
            {successor && (
              <>
                {words.facts.replacedBy} <Quoted item={successor} />
              </>
            )}
          </p>
        )}
        {source && (
          <p class="memory-aside memory-source">
            {words.facts.from} <Quoted item={source} /> {others > 0 && words.facts.moreSources(others)}
          </p>
        )}
      </div>
    </li>
  );
}

function Quoted({ item }: { item: Item }) {
  return (
    <a href={hrefOfRecord(item.id)}>
      <q dir="auto">{item.text}</q>
    </a>
  );
}

function NewFact() {
  const [text, setText] = useState("");
  const { run, error } = useAction();
  const submit = (event: Event) => {
    event.preventDefault();
    noticeText(text);
    if (text.trim()) void run((memory) => memory.remember(text.trim()).then(() => setText("")));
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

/** Extraction waits for a lull, or for a network, and a reader who looks here wants to know. */
function Backlog() {
  const { run, busy, error } = useAction();
  const { data } = useRead((memory) => memory.stats(), [busy, progress.value?.stage === "facts" && progress.value]);
  const [waiting, failed] = [data?.pending.llm ?? 0, data?.failed ?? 0];
  if (!endpoint.value || waiting + failed === 0) return null;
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
