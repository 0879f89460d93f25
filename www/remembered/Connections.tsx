// The entity graph, as a picture and as a list that says the same.
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import type { Graph } from "purrsist";
import { locale } from "../languages/choice.ts";
import { app, remembered as words } from "../languages/words.ts";
import { layOut, NAME_DROP } from "./layout.ts";
import { Empty, hrefOfRecord, Waiting } from "./parts.tsx";
import { useRead } from "./reads.ts";

/** What facts call the reader. */
const USER = "User";
const LABEL_LENGTH = 16;
const PAGE = 60;
const ARROW = "url(#memory-arrow)";

const shown = (name: string) => (name === USER ? words.graph.you : name);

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

export function Connections() {
  const [chosen, setChosen] = useState("");
  const [count, setCount] = useState(PAGE);
  const { data, error } = useRead(
    async (memory) => {
      const whole = await memory.graph();
      const choices = whole.entities.map(({ name }) => name).filter((name) => name !== USER);
      const centre = choices.includes(chosen) ? chosen : "";
      return { choices, centre, graph: centre ? await memory.graph({ around: centre }) : whole };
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
          {choices.toSorted(new Intl.Collator(locale.value).compare).map((name) => (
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
            <a href={hrefOfRecord(fact)}>
              <bdi>{shown(subject)}</bdi> <i dir="auto">{relation}</i> <bdi>{shown(object)}</bdi>
            </a>
          </li>
        ))}
      </ul>
      {rows.length > count && (
        <button type="button" class="button memory-more" onClick={() => setCount(count + PAGE)}>
          {words.more}
        </button>
      )}
    </>
  );
}

function Picture({ graph, centre, onChoose }: { graph: Graph; centre: string; onChoose: (name: string) => void }) {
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
    <div ref={frame} class="card memory-picture">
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
                  {clipped([...new Set(relations)].join(app.comma))}
                </text>
              ),
          )}
          {layout.nodes.map(({ name, x, y }) => (
            <g key={name} class={name === centre ? "memory-central" : undefined} onClick={() => onChoose(name)}>
              <title>{shown(name)}</title>
              <circle cx={x} cy={y} r={name === centre ? 10 : 7} />
              <text x={x} y={y + NAME_DROP}>
                {clipped(shown(name))}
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
