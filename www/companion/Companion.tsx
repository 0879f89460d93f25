// The cat on the reading screen: its button, its remarks and its panel.
import { useEffect, useLayoutEffect, useRef } from "preact/hooks";
import { catchUp, memoryVersion } from "../app/memory.ts";
import { companionOpen, type Reading, reading, soughtMark } from "../app/state.ts";
import { Cat } from "../cat/Cat.tsx";
import { companion as words } from "../languages/words.ts";
import { recoverReply, talkOf } from "./asking.ts";
import { depth, loadChat, tab } from "./conversation.ts";
import { loadMarks, showMarks } from "./marks.ts";
import { Panel } from "./Panel.tsx";
import { RemarkView, useRemark } from "./Remark.tsx";
import { report } from "./report.ts";
import "./companion.css";
import "./chat.css";

export function Companion() {
  const page = reading.value;
  return page ? <BookCompanion key={page.book.id} page={page} /> : null;
}

function BookCompanion({ page }: { page: Reading }) {
  const book = page.book.id;
  const { reply, attached } = talkOf(page);
  const open = companionOpen.value;
  const [remark, dismiss] = useRemark(page);
  const button = useRef<HTMLButtonElement>(null);
  const wasOpen = useRef(open);

  useEffect(() => void recoverReply(book).catch(report), []);
  useLayoutEffect(() => {
    if (!soughtMark.value) return;
    tab.value = "marks";
    companionOpen.value = true;
  }, [soughtMark.value]);
  useEffect(() => void loadMarks(book).catch(report), [memoryVersion.value]);
  useEffect(() => void (open && loadChat(book).catch(report)), [open, memoryVersion.value, depth.value]);
  useEffect(
    () => () => {
      showMarks([]);
      catchUp();
    },
    [],
  );
  // The passage does not follow the reader back to a page before its own.
  useLayoutEffect(() => {
    if (attached.value && page.position <= attached.value.pageStart) attached.value = undefined;
  }, [page.position]);

  useLayoutEffect(() => {
    if (wasOpen.current && !open) button.current?.focus();
    wasOpen.current = open;
  }, [open]);

  const said = <RemarkView remark={remark} dismiss={dismiss} />;
  if (open) return <Panel page={page}>{said}</Panel>;
  return (
    <aside class="companion-perch" aria-label={words.name}>
      {said}
      <button
        ref={button}
        class="companion-button"
        aria-label={words.open}
        title={words.open}
        onClick={() => (companionOpen.value = true)}
      >
        <Cat mood={reply.value ? "thinking" : remark ? "curious" : "idle"} size={56} />
      </button>
    </aside>
  );
}
