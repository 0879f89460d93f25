// What is stored on this device, whether it works offline, and whether the browser has promised to keep it.
import { useEffect, useState } from "preact/hooks";
import { sizeOf } from "../languages/format.ts";
import { model, remembered as words } from "../languages/words.ts";
import { modelStatus } from "../model/state.ts";
import { appStored } from "../offline/register.ts";
import { Waiting } from "./parts.tsx";
import { useRead } from "./reads.ts";

/** No event tells that the site has grown. */
const POLL_MS = 2000;

export function Storage() {
  const [round, setRound] = useState(0);
  const again = () => setRound((last) => last + 1);
  // `navigator.storage` is absent on plain HTTP, and may refuse in a private window.
  const { data, error } = useRead(
    async (memory) => ({
      stats: await memory.stats(),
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
              {words.storage.holds(
                sizeOf(data.stats.bytes),
                data.stats.messages,
                data.stats.facts,
                data.stats.documents,
              )}
            </dd>
            {data.estimate && (
              <>
                <dt>{words.storage.site}</dt>
                <dd>{words.storage.ofQuota(sizeOf(data.estimate.usage ?? 0), sizeOf(data.estimate.quota ?? 0))}</dd>
              </>
            )}
            <dt>{words.storage.app}</dt>
            <dd>{words.storage.appStates[appStored.value]}</dd>
            <dt>{model.heading}</dt>
            <dd>{modelStatus()}</dd>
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
