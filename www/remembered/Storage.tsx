// What the reader takes of this device, whether it works offline, and whether the browser has promised to keep it.
import { useEffect, useState } from "preact/hooks";
import { sizeOf } from "../languages/format.ts";
import { model, remembered as words } from "../languages/words.ts";
import { modelStatus } from "../model/state.ts";
import { appStored } from "../offline/register.ts";

/** No event tells that the site has grown. */
const POLL_MS = 2000;

/** `navigator.storage` is absent on plain HTTP, and may refuse in a private window. */
const readSite = async () => ({
  estimate: await navigator.storage?.estimate?.().catch(() => undefined),
  kept: await navigator.storage?.persisted?.().catch(() => false),
});

export function Storage() {
  const [site, setSite] = useState<Awaited<ReturnType<typeof readSite>>>();
  const [refused, setRefused] = useState(false);
  useEffect(() => {
    const timer = setTimeout(() => readSite().then(setSite), site ? POLL_MS : 0);
    return () => clearTimeout(timer);
  }, [site]);
  const ask = async () => {
    setRefused(!(await navigator.storage?.persist?.().catch(() => false)));
    setSite(await readSite());
  };
  if (!site) return null;
  const { estimate, kept } = site;
  return (
    <section slot="storage" class="card">
      <h2>{words.storage.title}</h2>
      <dl class="memory-figures">
        {estimate && (
          <>
            <dt>{words.storage.site}</dt>
            <dd>{words.storage.ofQuota(sizeOf(estimate.usage ?? 0), sizeOf(estimate.quota ?? 0))}</dd>
          </>
        )}
        <dt>{words.storage.app}</dt>
        <dd>{words.storage.appStates[appStored.value]}</dd>
        <dt>{model.heading}</dt>
        <dd>{modelStatus()}</dd>
      </dl>
      <p role="status">{kept ? words.storage.kept : refused ? words.storage.refused : words.storage.notKept}</p>
      {!kept && (
        <button type="button" class="button" onClick={ask}>
          {words.storage.ask}
        </button>
      )}
    </section>
  );
}
