// How the views talk to the memory: reads that follow its changes, and actions that report their failures.

import { useEffect, useRef, useState } from "preact/hooks";
import { follow, type Follower, listUpTo, type Outcome } from "../follow.js";
import type { Item } from "../generated/types.js";
import type { Memory } from "../memory.js";
import { useScreen } from "./screen.js";

/** Reads now, when `inputs` change and when the memory does. The last answer stays until the next arrives. */
export function useRead<Data>(read: (memory: Memory) => Promise<Data>, inputs: unknown[]): Partial<Outcome<Data>> {
  const { memory, version, settings } = useScreen();
  const [outcome, setOutcome] = useState<Outcome<Data>>();
  const follower = useRef<Follower | undefined>(undefined);
  useEffect(() => follower.current?.refresh(), [version.value]);
  useEffect(() => {
    follower.current = follow(memory, () => read(memory), setOutcome);
    return follower.current.stop;
  }, [settings.scope.value, ...inputs]);
  return outcome ?? {};
}

export interface Action {
  busy: boolean;
  error?: unknown;
  run(this: void, action: (memory: Memory) => Promise<unknown>): Promise<void>;
}

/** Runs one action at a time, so that a double click does it once. */
export function useAction(): Action {
  const { memory } = useScreen();
  const running = useRef(false);
  const [state, setState] = useState<Omit<Action, "run">>({ busy: false });
  async function run(action: (memory: Memory) => Promise<unknown>): Promise<void> {
    if (running.current) return;
    running.current = true;
    setState({ busy: true });
    const error = await action(memory).then(
      () => undefined,
      (thrown: unknown) => thrown,
    );
    running.current = false;
    setState({ busy: false, error });
  }
  return { ...state, run };
}

/** Text that outlives its field, as when the user changes the view or presses Escape. */
export function useDraft(name: string): [text: string | undefined, set: (text: string | undefined) => void] {
  const { drafts } = useScreen();
  const set = (text: string | undefined) => {
    const next = new Map(drafts.peek());
    if (text === undefined) next.delete(name);
    else next.set(name, text);
    drafts.value = next;
  };
  return [drafts.value.get(name), set];
}

const TYPING_MS = 250;

/** The text, once the user has paused. */
export function useSettled(text: string): string {
  const [settled, setSettled] = useState(text);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(text), TYPING_MS);
    return () => clearTimeout(timer);
  }, [text]);
  return settled;
}

/** Those of these records that still exist. */
export async function itemsOf(memory: Memory, ids: (string | undefined)[]): Promise<Item[]> {
  const wanted = [...new Set(ids)].filter((id) => id !== undefined);
  if (wanted.length === 0) return [];
  const kinds = ["message", "fact", "summary", "block"] as const;
  const options = { filter: { id: wanted }, kinds: [...kinds], allScopes: true, ended: true };
  return (await listUpTo(memory, wanted.length, options)).items;
}
