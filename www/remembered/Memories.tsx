// The latest memories, or a search of them with the reasons for each rank.
// Books' passages are never asked for, so nothing here can give away what is unread.
import { useEffect, useState } from "preact/hooks";
import { hrefOf } from "../app/state.ts";
import { tenths } from "../languages/format.ts";
import { remembered as words, sentences } from "../languages/words.ts";
import { noticeText } from "../model/offer.ts";
import { modelState } from "../model/state.ts";
import { Empty, Origin, RecordLink, Waiting } from "./parts.tsx";
import { latest, useRead } from "./reads.ts";
import { type Reason, reasonsFor } from "./reasons.ts";

const PAGE = 30;
const TYPING_MS = 250;

export function Memories() {
  const [typed, setTyped] = useState("");
  const [query, setQuery] = useState("");
  useEffect(() => {
    const timer = setTimeout(() => setQuery(typed.trim()), TYPING_MS);
    return () => clearTimeout(timer);
  }, [typed]);
  useEffect(() => noticeText(query), [query]);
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
      {query ? <Results query={query} /> : <Latest />}
    </>
  );
}

function Latest() {
  const [count, setCount] = useState(PAGE);
  const { data, error } = useRead((memory) => latest(memory, count, { kinds: ["message"] }), [count]);
  if (!data) return <Waiting error={error} />;
  if (data.items.length === 0) {
    return (
      <Empty title={words.search.empty} hint={words.search.emptyHint}>
        <a class="button" href={hrefOf({ name: "library" })}>
          {words.search.toLibrary}
        </a>
      </Empty>
    );
  }
  return (
    <>
      <p class="memory-aside">{words.search.latest}</p>
      <ul class="memory-list">
        {data.items.map((item) => (
          <li key={item.id} class="card">
            <Origin item={item} />
            <RecordLink item={item} />
          </li>
        ))}
      </ul>
      {data.more && (
        <button type="button" class="button memory-more" onClick={() => setCount(count + PAGE)}>
          {words.more}
        </button>
      )}
    </>
  );
}

function Results({ query }: { query: string }) {
  // New vectors raise no change event, so the search is made again when the last of them is done.
  const indexed = modelState.value.stage === "ready";
  const { data, error } = useRead(
    (memory) => memory.search(query, { kinds: ["message", "fact"], explain: true }),
    [query, indexed],
  );
  if (error) return <Waiting error={error} />;
  const hits = data?.results ?? [];
  const pending = hits.length > 0 && data!.pending > 0;
  const explained = hits.map((hit) => ({ hit, reasons: reasonsFor(hit, pending) }));
  // One scale for all the results, so that their bars can be compared.
  const scale = Math.max(...explained.flatMap(({ reasons }) => reasons.map(({ share }) => Math.abs(share))));
  let verdict = words.loading;
  if (data && hits.length === 0) verdict = words.search.none;
  else if (data) verdict = data.confidence < 0.5 ? words.search.unsure : words.search.found(hits.length);
  return (
    <>
      <p class="memory-aside" role="status">
        {sentences(verdict, pending && words.search.keywordsOnly)}
      </p>
      <ol class="memory-list">
        {explained.map(({ hit, reasons }, index) => (
          <li key={hit.id} class="card">
            <Origin item={hit} />
            <RecordLink item={hit} text={hit.passage} />
            <Reasons reasons={reasons} rank={index + 1} scale={scale} />
          </li>
        ))}
      </ol>
    </>
  );
}

function Reasons({ reasons, rank, scale }: { reasons: Reason[]; rank: number; scale: number }) {
  return (
    <details class="memory-why">
      <summary>
        {reasons
          .filter(({ telling }) => telling)
          .slice(0, 2)
          .map(({ text }) => (
            <span key={text} class="chip">
              {text}
            </span>
          ))}
        <span class="memory-why-label">{words.search.why(rank)}</span>
      </summary>
      <ul>
        {reasons.map(({ text, share }) => (
          <li key={text} class={share < 0 ? "memory-against" : undefined}>
            <span>{text}</span>
            <svg aria-hidden="true">
              <rect width={`${(100 * Math.abs(share)) / scale}%`} height="100%" rx="3" />
            </svg>
            <span>{words.search[share < 0 ? "against" : "for"](tenths(Math.abs(share)))}</span>
          </li>
        ))}
      </ul>
    </details>
  );
}
