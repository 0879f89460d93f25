// What is stored on this device, whether it works offline, and whether the browser has promised to keep it.
import { useEffect, useState } from "preact/hooks";
import type { Stats } from "purrsist";
import { progress } from "../app/memory.ts";
import { appStored, modelStored } from "../offline/register.ts";
import { sizeOf } from "./describe.ts";
import { Waiting } from "./parts.tsx";
import { useRead } from "./reads.ts";
import { words } from "./words.ts";

/** No event tells that the model has loaded, or that the site has grown. */
const POLL_MS = 2000;

function modelState({ errors, model }: Stats, stored: boolean): string {
  const now = progress.value;
  if (errors.some(({ source }) => source === "embedder")) return words.storage.modelMissing;
  if (now?.stage === "download" && now.loaded < now.total) {
    return words.storage.modelDownloading(Math.floor((100 * now.loaded) / now.total));
  }
  return stored || model ? words.storage.modelReady : words.storage.modelLoading;
}

export function Storage() {
  const [round, setRound] = useState(0);
  const again = () => setRound((last) => last + 1);
  // `navigator.storage` is absent on plain HTTP, and may refuse in a private window.
  const { data, error } = useRead(
    async (memory) => ({
      stats: await memory.stats(),
      hasModel: await modelStored(),
      estimate: await navigator.storage?.estimate?.().catch(() => undefined),
      kept: await navigator.storage?.persisted?.().catch(() => false),
    }),
    [round],
  );
  useEffect(() => {
    const timer = setTimeout(again, POLL_MS);
    return () => clearTimeout(timer);
  }, [data, error]);
  const [refused, setRefused] = useState(false);
  const ask = async () => {
    setRefused(!(await navigator.storage?.persist?.().catch(() => false)));
    again();
  };
  return (
    <section class="card">
      <h2>{words.storage.title}</h2>
      {!data && <Waiting error={error} />}
      {data && (
        <>
          <dl class="memory-figures">
            <dt>{words.storage.memories}</dt>
            <dd>
              {sizeOf(data.stats.bytes)}:{" "}
              {words.storage.holds(data.stats.messages, data.stats.facts, data.stats.documents)}
            </dd>
            {data.estimate && (
              <>
                <dt>{words.storage.site}</dt>
                <dd>{words.storage.ofQuota(sizeOf(data.estimate.usage ?? 0), sizeOf(data.estimate.quota ?? 0))}</dd>
              </>
            )}
            <dt>{words.storage.app}</dt>
            <dd>{words.storage.appStates[appStored.value]}</dd>
            <dt>{words.storage.model}</dt>
            <dd>{modelState(data.stats, data.hasModel)}</dd>
          </dl>
          <p role="status">
            {data.kept ? words.storage.kept : refused ? words.storage.refused : words.storage.notKept}
          </p>
          {!data.kept && (
            <button type="button" class="button" onClick={ask}>
              {words.storage.ask}
            </button>
          )}
        </>
      )}
    </section>
  );
}
