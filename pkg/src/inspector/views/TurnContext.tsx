// The very text that `context` gives for a turn, and the records in it.

import type { JSX } from "preact";
import { Records, Waiting } from "../parts.js";
import { useDraft, useRead, useSettled } from "../reads.js";
import { useScreen } from "../screen.js";

export function TurnContext(): JSX.Element {
  const {
    words: { context: words },
    settings,
  } = useScreen();
  const [turn = "", setTurn] = useDraft("turn");
  const [tokens = "", setTokens] = useDraft("tokens");
  const [typedScope = "", setScope] = useDraft("scope");
  const asked = {
    turn: useSettled(turn),
    tokens: useSettled(tokens),
    scope: useSettled(settings.scope.value ?? typedScope),
  };
  return (
    <>
      <label class="field">
        <span class="memory-label">{words.turn}</span>
        <textarea
          rows={2}
          dir="auto"
          placeholder={words.placeholder}
          value={turn}
          onInput={(event) => setTurn(event.currentTarget.value)}
        />
      </label>
      <div class="memory-row">
        <label class="field">
          <span class="memory-label">{words.tokens}</span>
          <input
            type="number"
            min={100}
            step={100}
            placeholder="1500"
            value={tokens}
            onInput={(event) => setTokens(event.currentTarget.value)}
          />
        </label>
        {!settings.scope.value && (
          <label class="field">
            <span class="memory-label">{words.scope}</span>
            <input
              placeholder={words.noScope}
              value={typedScope}
              onInput={(event) => setScope(event.currentTarget.value)}
            />
          </label>
        )}
      </div>
      {asked.turn.trim() ? <Given {...asked} /> : <p class="memory-aside">{words.hint}</p>}
    </>
  );
}

function Given({ turn, tokens, scope }: { turn: string; tokens: string; scope: string }): JSX.Element {
  const words = useScreen().words.context;
  const options = { tokens: tokens ? Number(tokens) : undefined, scope: scope || undefined };
  const { data, error } = useRead((memory) => memory.context(turn, options), [turn, tokens, scope]);
  if (!data) return <Waiting error={error} />;
  return (
    <>
      <p class="memory-aside" role="status">
        {data.text ? words.size(data.tokens, Math.round(100 * data.confidence)) : words.nothing}
      </p>
      {data.text && (
        <pre class="card" part="card" dir="auto">
          {data.text}
        </pre>
      )}
      {data.items.length > 0 && <h2>{words.records}</h2>}
      <Records items={data.items} />
    </>
  );
}
