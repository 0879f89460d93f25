// Orders a wasm module's functions for gzip, which finds a repeat only within the last 32 KB. wasm-opt does
// the moving: it can sort functions by name, so each is named after its place.

const WINDOW_BYTES = 32_768;
/** Lengths from 5 to 8 did equally well on the engine. */
const RUN_BYTES = 6;
const IMPORT_SECTION = 2;
const CODE_SECTION = 10;

/** A module that has no names, with those that make `--reorder-functions-by-name` put like next to like. */
export function withOrderNames(module: Buffer): Buffer {
  const { imported, bodies } = functionsOf(module);
  const names: Buffer[] = [];
  for (const [place, n] of likeNextToLike(bodies).entries()) {
    names[n] = Buffer.concat([leb128(imported + n), sized(Buffer.from(String(place).padStart(8, "0")))]);
  }
  const functionNames = [Buffer.of(1), sized(leb128(names.length), ...names)];
  return Buffer.concat([module, Buffer.of(0), sized(sized(Buffer.from("name")), ...functionNames)]);
}

/** A run of bytes, the functions that have it, and how many of those are in the window. */
interface Run {
  holders: number[];
  inWindow: number;
}

/** Takes next whichever function has the largest share of its runs in the window. Rare runs count for more. */
function likeNextToLike(bodies: Buffer[]): number[] {
  const runs = sharedRuns(bodies);
  const wholes = runs.map((own) => own.reduce((sum, run) => sum + 1 / run.holders.length, 1e-3));
  const found = new Float64Array(bodies.length);
  let windowBytes = 0;
  const slide = (n: number, change: 1 | -1) => {
    windowBytes += change * bodies[n]!.length;
    for (const run of runs[n]!) {
      const wasIn = run.inWindow > 0;
      run.inWindow += change;
      if (wasIn !== run.inWindow > 0) for (const holder of run.holders) found[holder]! += change / run.holders.length;
    }
  };

  const left = [...bodies.keys()];
  const order: number[] = [];
  let oldest = 0;
  while (left.length > 0) {
    const next = left.reduce((best, n) => (found[n]! / wholes[n]! > found[best]! / wholes[best]! ? n : best));
    left.splice(left.indexOf(next), 1);
    order.push(next);
    slide(next, 1);
    while (windowBytes > WINDOW_BYTES && oldest < order.length - 1) slide(order[oldest++]!, -1);
  }
  return order;
}

/** For each function, the runs that another has too. */
function sharedRuns(bodies: Buffer[]): Run[][] {
  const all = new Map<string, Run>();
  for (const [n, body] of bodies.entries()) {
    const text = body.toString("latin1");
    for (let end = RUN_BYTES; end <= text.length; end++) {
      const bytes = text.slice(end - RUN_BYTES, end);
      const run = all.get(bytes);
      if (!run) all.set(bytes, { holders: [n], inWindow: 0 });
      else if (run.holders.at(-1) !== n) run.holders.push(n);
    }
  }
  const runs = bodies.map((): Run[] => []);
  for (const run of all.values()) if (run.holders.length > 1) for (const n of run.holders) runs[n]!.push(run);
  return runs;
}

/** The module's own functions, and the number of imports before them. wasm-bindgen imports only functions. */
function functionsOf(module: Buffer): { imported: number; bodies: Buffer[] } {
  let at = 8;
  const number = (): number => (module[at++]! < 128 ? module[at - 1]! : module[at - 1]! - 128 + 128 * number());
  const body = (length: number) => module.subarray(at, (at += length));
  let imported = 0;
  while (at < module.length) {
    const section = number();
    const end = number() + at;
    if (section === IMPORT_SECTION) imported = number();
    if (section === CODE_SECTION) return { imported, bodies: Array.from({ length: number() }, () => body(number())) };
    at = end;
  }
  throw new Error("The module has no code.");
}

function leb128(number: number): Buffer {
  return number < 128 ? Buffer.of(number) : Buffer.concat([Buffer.of((number & 127) | 128), leb128(number >> 7)]);
}

function sized(...parts: Buffer[]): Buffer {
  const bytes = Buffer.concat(parts);
  return Buffer.concat([leb128(bytes.length), bytes]);
}
