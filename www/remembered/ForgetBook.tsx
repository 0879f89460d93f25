// The books that the memory holds anything of, whether or not they are still in the library.
import type { Memory } from "purrsist";
import { remembered as words } from "../languages/words.ts";
import { titleOf } from "./describe.ts";
import { useRead } from "./reads.ts";

interface Remembered {
  id: string;
  title: string;
  /** Of marks and messages. A book that was only read has none. */
  count: number;
}

async function rememberedBooks(memory: Memory): Promise<Remembered[]> {
  const found: Remembered[] = [];
  for (;;) {
    const filter = { document: { exists: true, nin: found.map(({ id }) => id) } };
    const [item] = (await memory.list({ kinds: ["message", "document"], filter, order: "desc", limit: 1 })).items;
    if (!item?.place) return found;
    const id = item.place.document;
    const { total = 0 } = await memory.list({ kinds: ["message"], filter: { document: id }, offset: 0, limit: 1 });
    found.push({ id, title: titleOf(item) ?? words.books.untitled, count: total });
  }
}

export function ForgetBook({ onForget }: { onForget: (id: string, title: string) => void }) {
  const books = useRead(rememberedBooks);
  return (
    <section slot="storage" class="card">
      <h2>{words.books.title}</h2>
      {!books?.length && <p class="memory-aside">{books ? words.books.empty : words.loading}</p>}
      <ul class="memory-books">
        {books?.map(({ id, title, count }) => (
          <li key={id}>
            <div>
              <bdi>{title}</bdi>
              <p class="memory-aside">{words.books.holds(count)}</p>
            </div>
            <button
              type="button"
              class="button danger"
              aria-label={words.books.forgetNamed(title)}
              onClick={() => onForget(id, title)}
            >
              {words.books.forget}
            </button>
          </li>
        ))}
      </ul>
    </section>
  );
}
