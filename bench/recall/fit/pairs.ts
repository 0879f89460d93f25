// Histories for the labelled pairs of bench/labelled. A few at a time are buried in a history, so that words are as
// rare or as common as they are in a real memory.

import { basename } from "node:path";
import type { History } from "../datasets/history.ts";
import { tabbedLines } from "../datasets/lives.ts";
import { Burial } from "./bury.ts";

type Place = (burial: Burial, fields: string[], n: number, share: number) => void;

function bury(file: string, backgrounds: History[], each: number, place: Place): History[] {
  const lines = tabbedLines(file);
  const count = Math.ceil(lines.length / each);
  return Array.from({ length: count }, (_, history) => {
    const burial = new Burial(`${basename(file)}-${each}-${history}`, backgrounds[history % backgrounds.length]!);
    lines
      .filter((_line, n) => n % count === history)
      .forEach(([fields], n) => place(burial, fields, n + history, n / each));
    return burial.history();
  });
}

/** With `atOnce`, the later message is the user's next. Now and then it is so anyway. */
export const changes = (file: string, backgrounds: History[], atOnce = false): History[] =>
  bury(file, backgrounds, 14, (burial, [relation, question = "", was = "", is = ""], n, share) => {
    const [earlier, later] =
      atOnce || n % 10 === 0
        ? burial.say([was, is], share, n % 3 === 0)
        : [...burial.say([was], share * 0.7, n % 3 === 0), ...burial.say([is], 0.1 + share * 0.9, n % 3 === 0)];
    if (relation === "replaces") burial.ask(question, "change", [later!], [earlier!]);
    else burial.ask(question, "change", [earlier!]);
  });

export const advice = (file: string, backgrounds: History[]): History[] =>
  bury(file, backgrounds, 25, (burial, [preference = "", request = ""], n, share) => {
    burial.ask(request, "advice", burial.say([preference], share, n % 3 === 0));
  });
