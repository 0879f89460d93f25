// The latest memories, or a search of them with the reasons for each rank.
// Documents are never asked for, so nothing here can give away a page that is unread.

import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { listUpTo } from "../../follow.js";
import { Empty, More, Origin, RecordLink, Records, Waiting } from "../parts.js";
import { useDraft, useRead, useSettled } from "../reads.js";
import { useScreen } from "../screen.js";
import { type Reason, reasonsFor } from "./reasons.js";

const PAGE = 30;
const RESULTS = 10;

export function Memories(): JSX.Element {
  const { words } = useScreen();
  const [typed = "", setTyped] = useDraft("search");
  const query = useSettled(typed.trim());
  return (
    <>
      <form role="search" onSubmit={(event) => event.preventDefault()}>
        <input
          class="field memory-search"
          type="search"
          dir="auto"
          aria-label={words.search.label}
          placeholder={words.search.placeholder}
          value={typed}
          onInput={(event) => setTyped(event.currentTarget.value)}
        />
      </form>
      {query ? <Results key={query} query={query} /> : <Latest />}
    </>
  );
}

function Latest(): JSX.Element {
  const { words, view } = useScreen();
  const [count, setCount] = useState(PAGE);
  const { data, error } = useRead((memory) => listUpTo(memory, count, { ...view, order: "desc" }), [count]);
  if (!data) return <Waiting error={error} />;
  if (data.items.length === 0) {
    return (
      <Empty title={words.search.empty} hint={words.search.emptyHint}>
        <slot name="empty" />
      </Empty>
    );
  }
  return (
    <>
      <p class="memory-aside">{words.search.latest}</p>
      <Records items={data.items} />
      {data.hasMore && <More onClick={() => setCount(count + PAGE)} />}
    </>
  );
}

function Results({ query }: { query: string }): JSX.Element {
  const { words, speech, view, stats } = useScreen();
  const [limit, setLimit] = useState(RESULTS);
  const { data, error } = useRead((memory) => memory.search(query, { ...view, limit, explain: true }), [limit]);
  if (error) return <Waiting error={error} />;
  const hits = data?.results ?? [];
  const pending = hits.length > 0 && data!.pending > 0;
  const explained = hits.map((hit) => ({ hit, reasons: reasonsFor(hit, pending || stats.value?.vectors === 0) }));
  // One scale for all the results, so that their bars can be compared.
  const scale = Math.max(...explained.flatMap(({ reasons }) => reasons.map(({ share }) => Math.abs(share))));
  let verdict = words.loading;
  if (data && hits.length === 0) verdict = words.search.none;
  else if (data) verdict = data.confidence < 0.5 ? words.search.unsure : words.search.found(hits.length);
  return (
    <>
      <p class="memory-aside" role="status">
        {speech.sentences(verdict, pending && words.search.keywordsOnly)}
      </p>
      <ol class="memory-list">
        {explained.map(({ hit, reasons }, index) => (
          <li key={hit.id} class="card" part="card">
            <Origin item={hit} />
            <RecordLink item={hit} text={hit.passage} />
            <Reasons reasons={reasons} rank={index + 1} scale={scale} />
          </li>
        ))}
      </ol>
      {hits.length >= limit && <More onClick={() => setLimit(limit + 2 * RESULTS)} />}
    </>
  );
}

function Reasons({ reasons, rank, scale }: { reasons: Reason[]; rank: number; scale: number }): JSX.Element {
  const { words, speech } = useScreen();
  return (
    <details class="memory-why">
      <summary>
        {reasons
          .filter(({ telling }) => telling)
          .slice(0, 2)
          .map(({ name }) => (
            <span key={name} class="chip">
              {words.reasons[name]}
            </span>
          ))}
        <span class="memory-why-label">{words.search.why(rank)}</span>
      </summary>
      <ul>
        {reasons.map(({ name, share }) => (
          <li key={name} class={share < 0 ? "memory-against" : undefined}>
            <span>{words.reasons[name]}</span>
            <svg aria-hidden="true">
              <rect width={`${(100 * Math.abs(share)) / scale}%`} height="100%" rx="3" />
            </svg>
            <span>{words.search[share < 0 ? "against" : "for"](speech.tenths(Math.abs(share)))}</span>
          </li>
        ))}
      </ul>
    </details>
  );
}
