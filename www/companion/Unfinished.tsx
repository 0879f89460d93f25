// Under the chat: why the last message has no whole answer, and a way to ask again.
import { hrefOf, type Reading } from "../app/state.ts";
import { companion as words } from "../languages/words.ts";
import { endpoint } from "../settings/endpoint.ts";
import { ServerSaid } from "../settings/ServerSaid.tsx";
import { askAgain, talkOf } from "./asking.ts";
import { COMPOSER_ID } from "./Composer.tsx";
import type { Turn } from "./conversation.ts";
import { report } from "./report.ts";

export function Unfinished({ page, turns }: { page: Reading; turns: Turn[] }) {
  const trouble = talkOf(page).trouble.value;
  const message = turns.findLast(({ item }) => item.role !== "assistant")?.item;
  const last = turns.at(-1)?.item;
  const reply = last === message ? undefined : last;
  const fellShort = reply?.metadata.cut === true || (reply?.metadata.reason ?? "unset") !== "unset";
  if (!message || (reply && !(fellShort && endpoint.value))) return null;

  function again() {
    // The button is about to go. On a touch screen, the field would raise the keyboard.
    if (!matchMedia("(pointer: coarse)").matches) document.getElementById(COMPOSER_ID)?.focus();
    askAgain(message!, reply, page).catch(report);
  }

  return (
    <div class="chat-unfinished">
      {trouble && (
        <p class="chat-trouble" role="alert">
          {trouble.message} <a href={hrefOf({ name: "settings" })}>{words.checkSettings}</a>
          <ServerSaid detail={trouble.detail} />
        </p>
      )}
      {!trouble && !reply && <small>{words.unanswered}</small>}
      <button class="chip" onClick={again}>
        {words.again}
      </button>
    </div>
  );
}
