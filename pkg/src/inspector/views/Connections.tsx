// The entity graph, as a picture and as a list that says the same.

import type { JSX } from "preact";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import type { Graph } from "../../generated/types.js";
import { Empty, More, Waiting } from "../parts.js";
import { useRead } from "../reads.js";
import { useScreen } from "../screen.js";
import type { Words } from "../words/en.js";
import { layOut, NAME_DROP } from "./layout.js";

/** What facts call the user. */
const USER = "User";
const LABEL_LENGTH = 16;
const PAGE = 60;
const ARROW = "url(#memory-arrow)";

const shown = (name: string, words: Words) => (name === USER ? words.graph.you : name);

/** A Chinese, Japanese or Korean character takes the room of two letters. */
function clipped(text: string): string {
  const letters = [...text];
  const length = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}]/u.test(text)
    ? LABEL_LENGTH / 2
    : LABEL_LENGTH;
  return letters.length > length ? `${letters.slice(0, length - 1).join("")}…` : text;
}

/** Every end of an edge, the best connected first, and then the entities that have no edge. */
function namesIn({ entities, edges }: Graph): string[] {
  const degrees = new Map(entities.map(({ name }) => [name, 0]));
  for (const name of edges.flatMap(({ subject, object }) => [subject, object])) {
    degrees.set(name, (degrees.get(name) ?? 0) + 1);
  }
  return [...degrees].toSorted(([, a], [, b]) => b - a).map(([name]) => name);
}

export function Connections(): JSX.Element {
  const screen = useScreen();
  const { words, speech, view } = screen;
  const [chosen, setChosen] = useState("");
  const [count, setCount] = useState(PAGE);
  const { data, error } = useRead(
    async (memory) => {
      const whole = await memory.graph(view);
      const choices = whole.entities.map(({ name }) => name).filter((name) => name !== USER);
      const centre = choices.includes(chosen) ? chosen : "";
      return { choices, centre, graph: centre ? await memory.graph({ ...view, around: centre }) : whole };
    },
    [chosen],
  );
  if (!data) return <Waiting error={error} />;
  const { choices, centre, graph } = data;
  if (choices.length + graph.edges.length === 0)
    return <Empty title={words.graph.empty} hint={words.graph.emptyHint} />;
  const linked = new Set(graph.edges.flatMap(({ subject, object }) => [subject, object]));
  const rows = [
    ...graph.edges,
    ...graph.entities
      .filter(({ name }) => !linked.has(name))
      .map(({ name, facts }) => ({ subject: name, relation: "", object: "", fact: facts[0] ?? "" })),
  ];
  return (
    <>
      <label class="field memory-centre">
        <span class="memory-label">{words.graph.around}</span>
        <select
          value={choices.includes(chosen) ? chosen : ""}
          onChange={(event) => setChosen(event.currentTarget.value)}
        >
          <option value="">{words.graph.everything}</option>
          {choices.toSorted(new Intl.Collator(speech.locale).compare).map((name) => (
            <option key={name} value={name}>
              {name}
            </option>
          ))}
        </select>
      </label>
      <Picture graph={graph} centre={centre || USER} onChoose={(name) => setChosen(name === centre ? "" : name)} />
      <h2>{words.graph.list}</h2>
      <ul class="memory-relations">
        {rows.slice(0, count).map(({ subject, relation, object, fact }) => (
          <li key={JSON.stringify([fact, subject, relation, object])}>
            {/* Arrows, because a relation is worded for "User" and would make no sentence with "You". */}
            <button type="button" onClick={() => screen.open(fact)}>
              <bdi>{shown(subject, words)}</bdi> {relation && <i dir="auto">→ {relation} →</i>}{" "}
              <bdi>{shown(object, words)}</bdi>
            </button>
          </li>
        ))}
      </ul>
      {rows.length > count && <More onClick={() => setCount(count + PAGE)} />}
    </>
  );
}

function Picture({
  graph,
  centre,
  onChoose,
}: {
  graph: Graph;
  centre: string;
  onChoose: (name: string) => void;
}): JSX.Element {
  const { words } = useScreen();
  const frame = useRef<HTMLDivElement>(null);
  const [width, setWidth] = useState(0);
  useLayoutEffect(() => {
    // In the next frame, because drawing changes the height of what is observed.
    const observer = new ResizeObserver(() => requestAnimationFrame(() => setWidth(frame.current?.clientWidth ?? 0)));
    observer.observe(frame.current!);
    return () => observer.disconnect();
  }, []);
  const names = useMemo(() => namesIn(graph), [graph]);
  const layout = useMemo(() => (width > 0 ? layOut(names, graph.edges, width) : undefined), [graph, width]);
  return (
    <div ref={frame} class="card memory-picture" part="card">
      {layout && (
        <svg
          role="img"
          aria-label={words.graph.picture(layout.nodes.length, layout.links.length)}
          viewBox={`0 0 ${width} ${layout.height}`}
        >
          <marker
            id="memory-arrow"
            markerUnits="userSpaceOnUse"
            markerWidth="8"
            markerHeight="8"
            refX="18"
            refY="4"
            orient="auto-start-reverse"
          >
            <path d="M0 0l8 4-8 4z" />
          </marker>
          {layout.links.map(({ source, target, mutual }, index) => (
            <line
              key={index}
              x1={source.x}
              y1={source.y}
              x2={target.x}
              y2={target.y}
              marker-start={mutual ? ARROW : undefined}
              marker-end={ARROW}
            />
          ))}
          {layout.links.map(
            ({ label, relations }, index) =>
              label && (
                <text key={index} class="memory-relation" x={label.x} y={label.y}>
                  {clipped([...new Set(relations)].join(words.comma))}
                </text>
              ),
          )}
          {layout.nodes.map(({ name, x, y }) => (
            <g key={name} class={name === centre ? "memory-central" : undefined} onClick={() => onChoose(name)}>
              <title>{shown(name, words)}</title>
              <circle cx={x} cy={y} r={name === centre ? 10 : 7} />
              <text x={x} y={y + NAME_DROP}>
                {clipped(shown(name, words))}
              </text>
            </g>
          ))}
        </svg>
      )}
      {layout && layout.nodes.length < names.length && (
        <p class="memory-aside">{words.graph.partial(layout.nodes.length, names.length)}</p>
      )}
    </div>
  );
}
