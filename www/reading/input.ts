// Keys, swipes and taps, as commands. A frame's events do not reach the page, so each frame is listened to as well.

export interface Commands {
  turn(step: 1 | -1, held?: boolean): void;
  /** Turns to the page on that side, which depends on the book's direction. */
  turnToward(side: "left" | "right", held?: boolean): void;
  contents(): void;
  resize(step: 1 | -1): void;
  selectSentence(extend: boolean): void;
  escape(): void;
}

const SWIPE_PX = 40;
const TAP_PX = 10;
const TAP_MS = 350;
/** The share of the width, at each side, where a tap turns the page. */
const EDGE = 0.3;

function commandFor(event: KeyboardEvent, commands: Commands): (() => void) | undefined {
  const { key, shiftKey, repeat } = event;
  const target = event.target as Element;
  if (key === " " && !target.closest?.("button, summary")) return () => commands.turn(shiftKey ? -1 : 1, repeat);
  if (key.toLowerCase() === "s") return () => commands.selectSentence(shiftKey);
  if (key === "+" || key === "=") return () => commands.resize(1);
  if (key === "-") return () => commands.resize(-1);
  // With Shift, the arrows extend a selection.
  if (shiftKey) return undefined;
  if (key === "ArrowLeft") return () => commands.turnToward("left", repeat);
  if (key === "ArrowRight") return () => commands.turnToward("right", repeat);
  if (key === "PageDown" || key === "ArrowDown") return () => commands.turn(1, repeat);
  if (key === "PageUp" || key === "ArrowUp") return () => commands.turn(-1, repeat);
  if (key.toLowerCase() === "c") return commands.contents;
  return key === "Escape" ? commands.escape : undefined;
}

export function onKey(event: KeyboardEvent, commands: Commands): void {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing || event.defaultPrevented) return;
  const command = commandFor(event, commands);
  if (!command) return;
  event.preventDefault();
  // The renderer would take the key for a caret's move, and scroll after it.
  event.stopPropagation();
  command();
}

interface TouchContext {
  /** How far across the book's area a point of the target lies, from 0 to 1. */
  across(clientX: number): number;
  selecting(): boolean;
  /** A tap there opens a note, and turns no page. */
  isOnNote?(touch: Touch): boolean;
}

/** Replaces the renderer's own gestures, which turn vertical text only by a swipe upward. */
export function watchTouches(target: EventTarget, commands: Commands, context: TouchContext): void {
  let began: { x: number; y: number; at: number } | undefined;
  const listen = (type: string, listener: (event: TouchEvent, touch: Touch) => void) => {
    const handle = (event: Event) => {
      event.stopPropagation();
      listener(event as TouchEvent, (event as TouchEvent).changedTouches[0]!);
    };
    target.addEventListener(type, handle, { capture: true, passive: true });
  };
  listen("touchstart", (event, touch) => {
    const free = event.touches.length === 1 && !context.selecting() && (visualViewport?.scale ?? 1) <= 1.01;
    began = free ? { x: touch.screenX, y: touch.screenY, at: event.timeStamp } : undefined;
  });
  listen("touchmove", () => {});
  listen("touchend", (event, touch) => {
    if (!began || context.selecting()) return;
    const [dx, dy] = [touch.screenX - began.x, touch.screenY - began.y];
    if (Math.abs(dx) > SWIPE_PX && Math.abs(dx) > Math.abs(dy)) return commands.turnToward(dx < 0 ? "right" : "left");
    const tapped = Math.hypot(dx, dy) < TAP_PX && event.timeStamp - began.at < TAP_MS;
    if (!tapped || (event.target as Element).closest?.("a[href], button, summary, audio, video")) return;
    if (context.isOnNote?.(touch)) return;
    const across = context.across(touch.clientX);
    if (across < EDGE || across > 1 - EDGE) commands.turnToward(across < EDGE ? "left" : "right");
  });
}
