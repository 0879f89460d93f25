// The user's instructions, needs, tastes and circumstances, each of which they can pin or dismiss.

import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { ProfileChanges, ProfileEntry } from "../../generated/types.js";
import { Empty, More, Problem, Waiting } from "../parts.js";
import { useAction, useRead } from "../reads.js";
import { useScreen } from "../screen.js";

const GROUPS = ["instructions", "needs", "tastes", "circumstances"] as const;
const PAGE = 20;

export function ProfileView(): JSX.Element {
  const screen = useScreen();
  const words = screen.words.profile;
  const [dismissed, setDismissed] = useState(false);
  const [limit, setLimit] = useState(PAGE);
  const { data, error } = useRead((memory) => memory.profile({ ...screen.view, dismissed, limit }), [dismissed, limit]);
  if (!data) return <Waiting error={error} />;
  const groups = GROUPS.filter((group) => data[group].length > 0);
  return (
    <>
      {groups.length === 0 ? (
        <Empty title={words.empty} hint={words.emptyHint} />
      ) : (
        <p class="memory-aside">{words.hint}</p>
      )}
      {groups.map((group) => (
        <section key={group} class="card" part="card">
          <h2>{words.groups[group]}</h2>
          <ul class="memory-rows">
            {data[group].map((entry) => (
              <Entry key={entry.id} entry={entry} />
            ))}
          </ul>
        </section>
      ))}
      {groups.some((group) => data[group].length >= limit) && <More onClick={() => setLimit(2 * limit)} />}
      <label class="memory-check memory-aside">
        <input type="checkbox" checked={dismissed} onChange={(event) => setDismissed(event.currentTarget.checked)} />
        {words.showDismissed}
      </label>
    </>
  );
}

function Entry({ entry: { id, text, topic, at, sources, pinned, dismissed } }: { entry: ProfileEntry }): JSX.Element {
  const screen = useScreen();
  const { profile: words, record } = screen.words;
  const { run, error } = useAction();
  const button = (label: string, changes: ProfileChanges) => (
    <button
      type="button"
      class="button quiet"
      aria-label={words.about(label, text)}
      onClick={() => run((memory) => memory.editProfile(id, changes))}
    >
      {label}
    </button>
  );
  const topics: Record<string, string | undefined> = words.topics;
  return (
    <li class={dismissed ? "memory-ended" : undefined}>
      <div>
        <button type="button" class="memory-text" dir="auto" onClick={() => screen.open(sources[0] ?? id)}>
          <span>{text}</span>
        </button>
        <p class="memory-origin">
          {topics[topic] && <span>{topics[topic]}</span>}
          <time dateTime={at}>{screen.speech.day(at)}</time>
          {pinned && <strong class="memory-pinned">{screen.words.pinned}</strong>}
        </p>
        <Problem error={error} />
      </div>
      <div class="memory-actions">
        {!dismissed && button(pinned ? record.unpin : record.pin, { pinned: !pinned })}
        {button(dismissed ? words.restore : words.dismiss, { dismissed: !dismissed })}
      </div>
    </li>
  );
}
