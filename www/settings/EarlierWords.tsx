// Asks whether a newly connected model may see what the reader said before. Until they agree, it sees none of it.
import { useEffect, useState } from "preact/hooks";
import { Dialog } from "../app/Dialog.tsx";
import { getMemory } from "../app/memory.ts";
import { report } from "../app/report.ts";
import { settings as words } from "../languages/words.ts";
import { endpoint as saved, type Endpoint, hostOf, saveEndpoint } from "./endpoint.ts";

async function countBefore(since: string | undefined): Promise<number> {
  const filter = { at: { lt: since }, not: { role: "system" } } as const;
  return (await (await getMemory()).list({ filter, offset: 0, limit: 1 })).total ?? 0;
}

/** `isNew` says that it was connected just now. */
export function EarlierWords({ endpoint, isNew }: { endpoint: Endpoint; isNew: boolean }) {
  const [count, setCount] = useState(0);
  const [isAsking, setAsking] = useState(isNew);
  const { since } = endpoint;
  function share() {
    const now = saved.peek();
    if (now && now.since === since) saveEndpoint({ ...now, since: undefined });
  }
  useEffect(() => {
    // With nothing to keep back, a history that is imported later need not be kept back either.
    countBefore(since)
      .then((found) => (found === 0 && isNew ? share() : setCount(found)))
      .catch(report);
  }, [since]);

  if (count === 0) return null;
  const close = () => setAsking(false);
  return (
    <div class="settings-earlier">
      <small>{words.earlier.kept(count)}</small>
      <button type="button" class="chip" onClick={() => setAsking(true)}>
        {words.earlier.change}
      </button>
      {isAsking && (
        <Dialog title={words.earlier.title} onClose={close}>
          <p>{words.earlier.text(count, hostOf(endpoint))}</p>
          <div class="dialog-actions">
            <button type="button" class="button" onClick={close}>
              {words.earlier.keep}
            </button>
            <button type="button" class="button" onClick={share}>
              {words.earlier.share}
            </button>
          </div>
        </Dialog>
      )}
    </div>
  );
}
