// Adds the files that the reader chose or dropped, and keeps the reasons for those that were refused.
import { signal } from "@preact/signals";
import { messageOf } from "../app/report.ts";
import { navigate } from "../app/state.ts";
import { addBook } from "../books/shelf.ts";
import { exchangePlaces } from "../devices/places.ts";

export const adding = signal(false);
export const refusals = signal<{ name: string; reason: string }[]>([]);

/** One book is opened at once. Several are left on the shelf. */
export async function addFiles(files: File[]): Promise<void> {
  if (files.length === 0) return;
  adding.value = true;
  refusals.value = [];
  let added: string | undefined;
  for (const file of files) {
    try {
      added = (await addBook(file)).id;
    } catch (error) {
      refusals.value = [...refusals.value, { name: file.name, reason: messageOf(error) }];
    }
  }
  await exchangePlaces();
  adding.value = false;
  navigate(added && files.length === 1 ? { name: "read", book: added } : { name: "library" });
}
