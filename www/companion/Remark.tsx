// What the cat says unasked: a welcome after a break, or an earlier thought that fits the page.
import { useSignal } from "@preact/signals";
import { useEffect, useLayoutEffect, useRef } from "preact/hooks";
import type { Item } from "purrsist";
import { companionOpen, type Reading } from "../app/state.ts";
import { companion as words } from "../languages/words.ts";
import { caughtUp } from "../model/state.ts";
import { talkOf } from "./asking.ts";
import { CloseButton } from "./CloseButton.tsx";
import { findEcho } from "./echo.ts";
import { report } from "./report.ts";
import { Source } from "./Source.tsx";
import { welcomeBack } from "./welcome.ts";

export interface Remark {
  text: string;
  memory?: Item;
  /** It covers none of the page until it is asked for. */
  quiet?: boolean;
}

/** A page that is only leafed past gets no remark. */
const DWELL_MS = 2500;

/** The remark for this page, and a way to dismiss it. Turning the page or writing to the cat dismisses it too. */
export function useRemark(page: Reading): [Remark | undefined, () => void] {
  const welcome = useSignal<Remark | undefined>(undefined);
  const echo = useSignal<Remark | undefined>(undefined);
  const dismissed = useRef(false);
  const dismiss = () => {
    dismissed.current = true;
    welcome.value = echo.value = undefined;
  };

  useEffect(() => {
    let current = true;
    welcomeBack(page).then((remark) => current && (welcome.value = remark), report);
    return () => void (current = false);
  }, []);

  useEffect(() => {
    let current = true;
    let stopLooking: (() => void) | undefined;
    const look = async () => {
      const wanted = () => current && !welcome.peek() && !echo.peek() && !dismissed.current;
      const memory = wanted() ? await findEcho(page, wanted) : undefined;
      if (memory) echo.value = { text: words.echo, memory, quiet: true };
    };
    // A thought cannot be weighed without its vector, so the cat looks again when that has come.
    const timer = setTimeout(() => {
      stopLooking = caughtUp.subscribe((is) => void (is && look().catch(report)));
    }, DWELL_MS);
    dismissed.current = false;
    const since = performance.now();
    return () => {
      current = false;
      clearTimeout(timer);
      stopLooking?.();
      echo.value = undefined;
      // A book that has just opened may still be settling on its page.
      if (performance.now() - since > DWELL_MS) welcome.value = undefined;
    };
  }, [page.position]);

  const answering = talkOf(page).reply.value !== undefined;
  useEffect(() => void (answering && dismiss()), [answering]);

  return [welcome.value ?? echo.value, dismiss];
}

export function RemarkView({ remark, dismiss }: { remark: Remark | undefined; dismiss: () => void }) {
  const unfolded = useSignal<Remark | undefined>(undefined);
  const card = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    if (unfolded.value) card.current?.querySelector("button")?.focus();
  }, [unfolded.value]);
  const folded = remark?.quiet && unfolded.value !== remark && !companionOpen.value;
  return (
    <div role="status">
      {folded && (
        <button class="chip remark-chip" onClick={() => (unfolded.value = remark)}>
          {remark.text}
        </button>
      )}
      {remark && !folded && (
        <div ref={card} class="remark">
          <p>{remark.text}</p>
          {remark.memory && <Source item={remark.memory} />}
          <CloseButton label={words.dismiss} onClick={dismiss} />
        </div>
      )}
    </div>
  );
}
