// Keeps a slow step from being taken twice, as by a double click.
import { useSignal } from "@preact/signals";

/** `run` does nothing while its last step is under way. A step reports its own failure. */
export function useBusy() {
  const isBusy = useSignal(false);
  function run(step: () => Promise<unknown>): void {
    if (isBusy.value) return;
    isBusy.value = true;
    void step().finally(() => (isBusy.value = false));
  }
  return { isBusy, run };
}
