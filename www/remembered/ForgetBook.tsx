// The books that there are memories of, whether or not they are still in the library, and forgetting one whole.
import { useRef, useState } from "preact/hooks";
import type { Memory } from "purrsist";
import { notify } from "../app/state.ts";
import { remembered as words } from "../languages/words.ts";
import { titleOf } from "./describe.ts";
import { ConfirmForgetting, Waiting } from "./parts.tsx";
import { everyItem, useRead } from "./reads.ts";

interface Remembered {
  id: string;
  title: string;
  count: number;
}

async function rememberedBooks(memory: Memory): Promise<Remembered[]> {
  const found = new Map<string, Remembered>();
  for await (const item of everyItem(memory, { kinds: ["message"], order: "desc" })) {
    const id = item.place?.document;
    if (id === undefined) continue;
    if (!found.has(id)) found.set(id, { id, title: titleOf(item) ?? words.books.untitled, count: 0 });
    found.get(id)!.count++;
  }
  return [...found.values()];
}

export function ForgetBook() {
  const { data, error } = useRead(rememberedBooks, []);
  const [chosen, setChosen] = useState<Remembered>();
  const heading = useRef<HTMLHeadingElement>(null);
  const erase = async (memory: Memory, { id, title }: Remembered) => {
    await memory.forget({ document: id });
    setChosen(undefined);
    notify(words.books.forgotten(title));
    // Once the dialog has closed: the button that it would give the focus back to is gone.
    requestAnimationFrame(() => heading.current?.focus());
  };
  return (
    <section class="card">
      <h2 ref={heading} tabIndex={-1}>
        {words.books.title}
      </h2>
      {!data && <Waiting error={error} />}
      {data?.length === 0 && <p class="memory-aside">{words.books.empty}</p>}
      <ul class="memory-history">
        {data?.map((book) => (
          <li key={book.id}>
            <div>
              <bdi>{book.title}</bdi>
              <p class="memory-aside">{words.books.holds(book.count)}</p>
            </div>
            <button
              type="button"
              class="button danger"
              aria-label={words.books.forgetNamed(book.title)}
              onClick={() => setChosen(book)}
            >
              {words.books.forget}
            </button>
          </li>
        ))}
      </ul>
      {chosen && (
        <ConfirmForgetting
          title={words.books.confirm(chosen.title)}
          warning={words.books.warning}
          erase={(memory) => erase(memory, chosen)}
          onClose={() => setChosen(undefined)}
        />
      )}
    </section>
  );
}
