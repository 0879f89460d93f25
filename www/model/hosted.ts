// Whether this site hosts the multilingual model, how large its copy is, and which scripts it can read.
import { signal } from "@preact/signals";
import { FOLDERS, MANIFEST } from "./folders.ts";

export interface Hosted {
  bytes: number;
  /** Matches the letters that this copy was cut to. */
  letters: RegExp;
}

interface Manifest {
  shards: { size: number }[];
  scripts?: string[];
}

/** Undefined until the site has been asked. */
export const hosted = signal<Hosted | "absent" | "unreachable" | undefined>(undefined);

let asking: Promise<void> | undefined;

export function askSite(): void {
  asking ??= readManifest().then((answer) => void (hosted.value = answer));
}

async function readManifest(): Promise<Hosted | "absent" | "unreachable"> {
  const response = await fetch(FOLDERS.multilingual + MANIFEST, { cache: "no-store" }).catch(() => {});
  if (!response) return "unreachable";
  try {
    const { shards, scripts } = (await response.json()) as Manifest;
    const letters = new RegExp(scripts?.map(lettersOf).join("|") ?? "\\p{L}", "gu");
    return { bytes: shards.reduce((sum, { size }) => sum + size, 0), letters };
  } catch {
    // A host answers for a missing file with an error or a page.
    return "absent";
  }
}

/** The package's scripts have Unicode's names, except for two. Nothing is offered for the sake of "other". */
function lettersOf(script: string): string {
  if (script === "kana") return "[\\p{scx=Hiragana}\\p{scx=Katakana}]";
  return script === "other" ? "[]" : `\\p{scx=${script.charAt(0).toUpperCase()}${script.slice(1)}}`;
}

addEventListener("offline", () => typeof hosted.peek() === "object" && (hosted.value = "unreachable"));
addEventListener("online", () => {
  if (hosted.peek() !== "unreachable") return;
  asking = undefined;
  askSite();
});
