// Asks before a book is removed, and whether what was said about it goes too.
import { useState } from "preact/hooks";
import { Dialog } from "../app/Dialog.tsx";
import { getMemory } from "../app/memory.ts";
import { report } from "../app/report.ts";
import { type Book, notify } from "../app/state.ts";
import { removeBook } from "../books/shelf.ts";
import { dropDrafts } from "../companion/drafts.ts";
import { library as words } from "../languages/words.ts";

export function RemoveDialog({ book, onClose }: { book: Book; onClose: () => void }) {
  const [forgetAll, setForgetAll] = useState(false);
  const [busy, setBusy] = useState(false);

  async function remove() {
    setBusy(true);
    // The memory goes first: if that fails, the book is still there to be removed again.
    const memory = await getMemory();
    await memory.forget(forgetAll ? { document: book.id } : { document: book.id, kind: "document" });
    if (forgetAll) dropDrafts(book.id);
    await removeBook(book.id);
    notify(words.removed(book.title));
  }

  return (
    <Dialog title={words.removeTitle(book.title)} class="remove-book" onClose={onClose}>
      <p>{words.removeText}</p>
      <label>
        <input type="checkbox" checked={forgetAll} onChange={(event) => setForgetAll(event.currentTarget.checked)} />
        {words.forgetToo}
      </label>
      <div class="dialog-actions">
        <button class="button" onClick={onClose}>
          {words.keep}
        </button>
        <button class="button primary" disabled={busy} onClick={() => remove().catch(report).finally(onClose)}>
          {words.remove}
        </button>
      </div>
    </Dialog>
  );
}
