// What is stored, the state of sync, export and import, and forgetting an import whole.

import type { JSX } from "preact";
import type { SyncStatus } from "../../events.js";
import type { Filter } from "../../generated/types.js";
import { Problem, PRODUCTS, Waiting } from "../parts.js";
import { useAction, useRead } from "../reads.js";
import { useScreen } from "../screen.js";
import { Transfer } from "./Transfer.js";

export function Storage(): JSX.Element {
  const { stats, transfer } = useScreen();
  return (
    <>
      <Figures />
      {stats.value?.sync && <Sync status={stats.value.sync} />}
      <Transfer />
      {/* Counting again after each batch would slow an import down. */}
      {!transfer.value.running && <Imports />}
      <slot name="storage" />
    </>
  );
}

function Figures(): JSX.Element {
  const {
    words: { storage: words },
    speech,
  } = useScreen();
  const { data: stats, error } = useRead((memory) => memory.stats(), []);
  if (!stats) return <Waiting error={error} />;
  const waiting = stats.pending.embed;
  return (
    <section class="card" part="card">
      <h2>{words.title}</h2>
      <dl class="memory-figures">
        <dt>{words.memories}</dt>
        <dd>{words.holds(speech.size(stats.bytes), stats.messages, stats.facts, stats.documents)}</dd>
        {waiting > 0 && <dt>{words.indexing}</dt>}
        {waiting > 0 && <dd>{words.waiting(waiting)}</dd>}
        {stats.fullness !== undefined && <dt>{words.room}</dt>}
        {stats.fullness !== undefined && <dd>{words.used(Math.floor(100 * stats.fullness))}</dd>}
      </dl>
      {stats.errors.map((trouble) => (
        <p key={trouble.source} class="memory-problem">
          {speech.failure(trouble)}
        </p>
      ))}
    </section>
  );
}

function Sync({ status: { state, unsent, syncedAt, error } }: { status: SyncStatus }): JSX.Element {
  const {
    words: { sync: words },
    speech,
  } = useScreen();
  const now = useAction();
  return (
    <section class="card" part="card">
      <h2>{words.title}</h2>
      <p role="status">{speech.sentences(words.states[state], unsent > 0 && words.unsent(unsent))}</p>
      {syncedAt && <p class="memory-aside">{words.last(speech.moment(syncedAt))}</p>}
      <Problem error={state === "failed" ? error : state === "offline" && now.error} />
      <button type="button" class="button" aria-disabled={now.busy} onClick={() => now.run((memory) => memory.sync())}>
        {words.now}
      </button>
    </section>
  );
}

const from = (source: string): Filter => ({ metadata: { source } });

function Imports(): JSX.Element | null {
  const screen = useScreen();
  const words = screen.words.storage;
  const sources = { ...PRODUCTS, messages: words.messageFiles };
  const { data = [] } = useRead(async (memory) => {
    const count = async (filter: Filter) => (await memory.list({ ...screen.view, filter, offset: 0, limit: 1 })).total!;
    if ((await count({ metadata: { source: { exists: true } } })) === 0) return [];
    const counts = await Promise.all(Object.keys(sources).map((source) => count(from(source))));
    return Object.keys(sources).flatMap((source, n) => (counts[n] ? [{ source, count: counts[n] }] : []));
  }, []);
  if (data.length === 0) return null;
  return (
    <section class="card" part="card">
      <h2>{words.imports}</h2>
      <ul class="memory-rows">
        {data.map(({ source, count }) => {
          const name = sources[source as keyof typeof sources];
          return (
            <li key={source}>
              <div>
                {name}
                <p class="memory-aside">{words.records(count)}</p>
              </div>
              <button
                type="button"
                class="button danger"
                aria-label={screen.words.forgetting.label(name)}
                onClick={() => screen.askToForget(from(source), name)}
              >
                {screen.words.record.forget}
              </button>
            </li>
          );
        })}
      </ul>
    </section>
  );
}
