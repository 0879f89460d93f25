// The table of contents, as a drawer.
import type { Target } from "foliate-js/epub.js";
import { Dialog } from "../app/Dialog.tsx";
import type { Chapter } from "../books/contents.ts";
import { reading as words } from "../languages/words.ts";

interface Props {
  chapters: Chapter[];
  current?: Chapter;
  language?: string;
  onChoose: (target: Target) => void;
  onClose: () => void;
}

export function Contents({ chapters, current, language, onChoose, onClose }: Props) {
  function choose(target: Target) {
    onClose();
    onChoose(target);
  }

  return (
    <Dialog title={words.contents} class="contents" onClose={onClose}>
      {chapters.length === 0 && <p>{words.noContents}</p>}
      <ol lang={language}>
        {chapters.map((chapter, n) => {
          const { label, depth, target } = chapter;
          return (
            <li key={n} style={{ "--depth": Math.min(depth, 4) }}>
              {target ? (
                <button aria-current={chapter === current ? "location" : undefined} onClick={() => choose(target)}>
                  {label}
                </button>
              ) : (
                <span>{label}</span>
              )}
            </li>
          );
        })}
      </ol>
    </Dialog>
  );
}
