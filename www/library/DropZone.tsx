// Takes files that are dropped anywhere on the app, as books. "What I remember" imports them instead.
import { signal } from "@preact/signals";
import { useLayoutEffect } from "preact/hooks";
import { route } from "../app/state.ts";
import { library as words } from "../languages/words.ts";
import { addFiles } from "./adding.ts";

const dragging = signal(false);

/** A book's frame calls this too, since its events do not reach the page. */
export function noticeDrag(event: DragEvent): void {
  if (route.peek().name !== "memory" && event.dataTransfer?.types.includes("Files")) dragging.value = true;
}

export function DropZone() {
  useLayoutEffect(() => {
    addEventListener("dragenter", noticeDrag);
    return () => removeEventListener("dragenter", noticeDrag);
  }, []);

  function drop(event: DragEvent) {
    event.preventDefault();
    dragging.value = false;
    void addFiles([...(event.dataTransfer?.files ?? [])]);
  }

  if (!dragging.value) return null;
  const leave = () => (dragging.value = false);
  return (
    <div
      class="drop-zone"
      onDragOver={(event) => event.preventDefault()}
      onDragLeave={leave}
      onPointerMove={leave}
      onDrop={drop}
    >
      <p>{words.drop}</p>
    </div>
  );
}
