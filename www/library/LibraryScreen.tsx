// The shelf: each book with its cover and progress, the latest first.
import { useRef, useState } from "preact/hooks";
import { Icon } from "../app/Icon.tsx";
import { type Book, books, hrefOf } from "../app/state.ts";
import { shelfLoaded } from "../books/shelf.ts";
import { Cat } from "../cat/Cat.tsx";
import { WaitingBooks } from "../devices/WaitingBooks.tsx";
import { library as words } from "../languages/words.ts";
import { addFiles, adding, refusals } from "./adding.ts";
import { Cover } from "./Cover.tsx";
import "./library.css";
import { RemoveDialog } from "./RemoveDialog.tsx";

function ShelvedBook({ book, onRemove }: { book: Book; onRemove: () => void }) {
  const percent = Math.floor(book.fraction * 100);
  const started = percent === 100 ? words.finished : words.read(percent);
  return (
    <li class="shelved">
      <a href={hrefOf({ name: "read", book: book.id })} draggable={false}>
        <Cover book={book} />
        <span class="shelved-progress" style={{ "--read": `${percent}%` }} />
        <h2 lang={book.language} dir="auto">
          {book.title}
        </h2>
        {book.author && <p dir="auto">{book.author}</p>}
      </a>
      <div class="shelved-foot">
        <span>{book.lastReadAt ? started : words.unread}</span>
        <button class="button quiet" aria-label={words.removeBook(book.title)} title={words.remove} onClick={onRemove}>
          <Icon name="remove" />
        </button>
      </div>
    </li>
  );
}

function Refusals() {
  return (
    <div role="alert">
      {refusals.value.map((refusal, n) => (
        <div class="card refusal" key={n}>
          <Cat mood="puzzled" size={48} />
          <p>
            <strong>{words.refused(refusal.name)}</strong> {refusal.reason}
          </p>
          <button
            class="button quiet"
            aria-label={words.dismiss}
            onClick={() => (refusals.value = refusals.value.filter((other) => other !== refusal))}
          >
            <Icon name="close" />
          </button>
        </div>
      ))}
    </div>
  );
}

export function LibraryScreen() {
  const picker = useRef<HTMLInputElement>(null);
  const [removing, setRemoving] = useState<Book>();

  function chosen(input: HTMLInputElement) {
    void addFiles([...(input.files ?? [])]);
    input.value = "";
  }

  return (
    <main class="screen library">
      <div class="library-head">
        <div>
          <h1>{words.title}</h1>
          <p>{words.lead}</p>
        </div>
        <div class="library-add">
          <button class="button primary" aria-busy={adding.value} onClick={() => picker.current?.click()}>
            <Icon name="add" />
            {adding.value ? words.adding : words.add}
          </button>
          <small>{words.dropHint}</small>
        </div>
        <input
          ref={picker}
          type="file"
          aria-label={words.file}
          accept=".epub,.txt,.md,application/epub+zip,text/plain"
          multiple
          hidden
          onChange={(event) => chosen(event.currentTarget)}
        />
      </div>
      <Refusals />
      {books.value.length > 0 && (
        <ul class="shelf">
          {books.value.map((book) => (
            <ShelvedBook key={book.id} book={book} onRemove={() => setRemoving(book)} />
          ))}
        </ul>
      )}
      {books.value.length === 0 && shelfLoaded.value && (
        <div class="library-empty">
          <Cat mood="sleepy" size={128} />
          <h2>{words.emptyTitle}</h2>
          <p>{words.emptyText}</p>
        </div>
      )}
      <WaitingBooks />
      {removing && <RemoveDialog book={removing} onClose={() => setRemoving(undefined)} />}
    </main>
  );
}
