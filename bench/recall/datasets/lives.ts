// Reads the project's own lives: a year of one user's chats each. bench/labelled/README.md gives the format.

import { readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { fileURLToPath } from "node:url";
import { HALVES } from "./chinese.ts";
import {
  type Conversation,
  conversationsOf,
  dayAfter,
  expect,
  filesIn,
  type History,
  opaqueId,
  type Question,
} from "./history.ts";

export const LIVES_FOLDER = fileURLToPath(new URL("../../labelled/lives", import.meta.url));

/** The fields of each line of a file, and the line's place. */
export function tabbedLines(file: string): [fields: string[], place: string][] {
  return readFileSync(file, "utf8")
    .split("\n")
    .flatMap((line, n) =>
      line.trim() ? [[line.split("\t").map((field) => field.replaceAll("\\n", "\n")), `${file}, line ${n + 1},`]] : [],
    );
}

export const readLives = (folder: string): History[] => HALVES.flatMap((half) => readLivesIn(join(folder, half)));

/** Each history's id begins with the name of the folder. */
export function readLivesIn(folder: string): History[] {
  return filesIn(folder, ".chat").map((file) => {
    const name = basename(file, ".chat");
    return readLife(`${basename(folder)}-${name}`, join(folder, name));
  });
}

function readLife(id: string, path: string): History {
  const conversations: Conversation[] = [];
  const labelled = new Map<string, string>();
  for (const [[who = "", label, content], place] of tabbedLines(`${path}.chat`)) {
    if (who.startsWith("@ ")) {
      conversations.push({ id: opaqueId(conversations.length), at: `${who.slice(2)}:00.000Z`, messages: [] });
      continue;
    }
    const messages = conversations.at(-1)?.messages;
    expect(messages && label && content, place, "a role, a label and a text, under a date");
    const message = opaqueId(conversations.length - 1, messages.length);
    messages.push({ id: message, role: who === "u" ? "user" : "assistant", content });
    labelled.set(label, message);
  }

  const questions = tabbedLines(`${path}.turns`).map(
    ([[category = "", wanted, outdated, turn], place], n): Question => {
      expect(wanted && outdated && turn, place, "a kind, two lists of labels and a text");
      const messages = (labels: string) =>
        (labels === "-" ? [] : labels.split(",")).map((label) => {
          const message = labelled.get(label);
          expect(message, `${place} "${label}",`, "the label of a message");
          return message;
        });
      const said = turn.split("||").map((text) => text.trim());
      return {
        id: `${id}-${n}`,
        text: said.at(-1)!,
        earlier: said
          .slice(0, -1)
          .map((content, at) => ({ role: (said.length - at) % 2 ? "user" : "assistant", content })),
        category,
        now: dayAfter(conversations.at(-1)!.at),
        answer: "",
        answerable: wanted !== "-",
        evidence: messages(wanted),
        evidenceConversations: conversationsOf(messages(wanted)),
        outdated: messages(outdated),
      };
    },
  );
  const instructions = [...labelled].flatMap(([label, message]) => (label.startsWith("rule") ? message : []));
  return { id, conversations, questions, instructions };
}
