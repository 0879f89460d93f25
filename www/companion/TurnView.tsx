// One stored turn of the chat, with the memories that it drew on.
import { companion as words } from "../languages/words.ts";
import type { Turn } from "./conversation.ts";
import { detail } from "./records.ts";
import { Source } from "./Source.tsx";

export const turnElementId = (id: string) => `turn-${id}`;

export function TurnView({ turn: { item, used } }: { turn: Turn }) {
  const mine = item.role !== "assistant";
  const [quote, cutBy] = [detail(item, "quote"), detail(item, "cutBy")];
  const sources = used.length > 0 && (
    <ul class="sources" aria-label={words.found}>
      {used.map((source) => (
        <li key={source.id}>
          <Source item={source} />
        </li>
      ))}
    </ul>
  );
  return (
    <article
      id={turnElementId(item.id)}
      class={`turn ${mine ? "turn-mine" : "turn-cat"}`}
      tabIndex={-1}
      aria-label={mine ? words.you : words.name}
    >
      {quote && (
        <blockquote class="excerpt" dir="auto">
          {quote}
        </blockquote>
      )}
      <p dir="auto">{item.text}</p>
      {item.metadata.cut === true && (
        <small>
          {cutBy === "length" || cutBy === "closing" || cutBy === "trouble" ? words.cutBy[cutBy] : words.cut}
        </small>
      )}
      {item.metadata.quoting
        ? sources
        : sources && (
            <details
              onToggle={({ currentTarget }) => currentTarget.open && currentTarget.scrollIntoView({ block: "nearest" })}
            >
              <summary>{words.used(used.length)}</summary>
              {sources}
            </details>
          )}
    </article>
  );
}
