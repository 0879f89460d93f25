// A book's own cover, or a cloth binding drawn from its title.
import { useLayoutEffect, useState } from "preact/hooks";
import type { Book } from "../books/book.ts";

const CLOTHS = ["#2c3e66", "#35574a", "#7a3430", "#54406b", "#27566b", "#6b4a26"];

export function Cover({ book }: { book: Book }) {
  const [url, setUrl] = useState<string>();
  useLayoutEffect(() => {
    if (!book.cover) return;
    const made = URL.createObjectURL(book.cover);
    setUrl(made);
    return () => URL.revokeObjectURL(made);
  }, [book.id]);

  if (book.cover) return <img class="cover" src={url} alt="" draggable={false} />;
  const cloth = CLOTHS[Number.parseInt(book.id.slice(0, 4), 16) % CLOTHS.length];
  return (
    <div class="cover cover-drawn" style={{ backgroundColor: cloth }} aria-hidden="true">
      <span lang={book.language}>{book.title}</span>
      <svg viewBox="0 0 60 10">
        <path d="M0 5h21M39 5h21M30 1l4 4-4 4-4-4z" />
      </svg>
    </div>
  );
}
