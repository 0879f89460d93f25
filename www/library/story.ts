// Puts the story on the shelf, once in each language that the reader is used in.
import { report } from "../app/report.ts";
import { addBook, hasFlag, refresh, setFlag, shelfLoaded } from "../books/shelf.ts";
import { browserLanguage, language } from "../languages/choice.ts";

const STORIES = import.meta.glob<string>("../story/*.txt", { query: "?raw", import: "default" });

async function addStory(tag: string): Promise<void> {
  // Format 1 gave it once, at the first visit, when no language could have been chosen.
  if (await hasFlag("storyAdded")) {
    await setFlag(`storyAdded:${browserLanguage.peek().tag}`, true);
    await setFlag("storyAdded", false);
  }
  if (await hasFlag(`storyAdded:${tag}`)) return;
  const story = STORIES[`../story/${tag.toLowerCase()}.txt`] ?? STORIES["../story/en.txt"]!;
  await addBook(new File([await story()], "story.txt"));
  await setFlag(`storyAdded:${tag}`, true);
}

/** Reads the shelf, now and whenever the language changes. */
export function loadShelf(): void {
  language.subscribe(({ tag }) => {
    addStory(tag)
      .finally(refresh)
      .catch(report)
      .finally(() => (shelfLoaded.value = true));
  });
}
