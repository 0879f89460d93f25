// A store whose room a test can take away.
import { MemoryStore } from "purrsist";

export const EVERYTHING = { start: Uint8Array.of(0), end: Uint8Array.of(255, 255), limit: 1e6 };

/** While `full`, it refuses every batch that puts, as a browser over its quota does. */
export class StoreWithQuota extends MemoryStore {
  full = false;
  commit(batch) {
    if (this.full && batch.writes.some(({ type }) => type === "put")) throw new DOMException("", "QuotaExceededError");
    return super.commit(batch);
  }
  holds(text) {
    return this.scan(EVERYTHING).some(([, value]) => Buffer.from(value).includes(text));
  }
}
