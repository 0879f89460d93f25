// Opens a memory for the components below it, and closes it again.

import {
  createContext,
  createElement,
  type ReactElement,
  type ReactNode,
  useContext,
  useEffect,
  useMemo,
  useRef,
  useState,
} from "react";
import { invalid } from "../checks.js";
import type { Memory } from "../memory.js";
import { useStable, withLatestFunctions } from "./options.js";

export type MemoryProviderProps<Options> = { children?: ReactNode } & (
  | {
      /** `openMemory` or `connectMemory`. It is called in the browser only. */
      open: (options: Options) => Promise<Memory>;
      /** When their data changes, as with another `user`, the memory is closed and opened again. */
      options: NoInfer<Options>;
      memory?: undefined;
    }
  | {
      /** A memory that you open and close yourself. */
      memory: Memory | undefined;
      open?: undefined;
      options?: undefined;
    }
);

export interface Opened {
  memory?: Memory | undefined;
  error?: Error;
}

const Provided = /* @__PURE__ */ createContext<Opened | undefined>(undefined);

export function MemoryProvider<Options>(props: MemoryProviderProps<Options>): ReactElement {
  const wanted = useStable({ open: props.open, options: props.options });
  const latest = useRef({ wanted, options: props.options });
  useEffect(() => void (latest.current = { wanted, options: props.options }));
  const [state, setState] = useState<{ wanted: object; opened: Opened }>();

  useEffect(() => {
    const { open } = wanted;
    if (!open) return;
    // Once the options are another user's, this memory must not be given their functions.
    let own = wanted.options;
    const options = () => (own = latest.current.wanted === wanted ? latest.current.options : own) as Options;
    let isWanted = true;
    // StrictMode ends the first effect at once, and so nothing is opened for it.
    const opening = Promise.resolve().then(() => (isWanted ? open(withLatestFunctions(options)) : undefined));
    opening.then(
      (memory) => isWanted && setState({ wanted, opened: { memory } }),
      (error: Error) => isWanted && setState({ wanted, opened: { error } }),
    );
    return () => {
      isWanted = false;
      setState(undefined);
      opening.then((memory) => memory?.close()).catch(() => {});
    };
  }, [wanted]);

  const opened = state?.wanted === wanted ? state.opened : undefined;
  const value = useMemo(() => opened ?? { memory: props.memory }, [opened, props.memory]);
  return createElement(Provided.Provider, { value }, props.children);
}

export function useOpened(): Opened {
  return useContext(Provided) ?? invalid("purrsist's hooks need a <MemoryProvider> around them.");
}

/** The provider's memory. It is `undefined` until that has opened, and on a server. */
export function useMemory(): Memory | undefined {
  return useOpened().memory;
}
