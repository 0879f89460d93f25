// Where the names of the entity graph stand in a picture of a given width. The same graph gives the same picture.
import { forceCollide, forceLink, forceManyBody, forceSimulation, forceX, forceY } from "d3-force";
import type { Graph } from "../../generated/types.js";

interface Point {
  x: number;
  y: number;
}

export interface Node extends Point {
  name: string;
}

export interface Link {
  source: Node;
  target: Node;
  relations: string[];
  /** Some relation runs from the target to the source as well. */
  mutual: boolean;
  /** Where the relations are written. Absent when there is no room. */
  label?: Point;
}

/** Room for half a label at the sides, and for one under the lowest name. */
const MARGIN = { x: 56, y: 40 };
/** Each name needs about this many square pixels for its label and its links' to stay legible. */
const ROOM = 19_000;
const TALLEST = 620;
const TICKS = 300;
/** The size of a usual label. */
const LABEL = { width: 56, height: 14 };
/** How far under its dot the middle of a name is. */
export const NAME_DROP = 21;

/** `names` are in order of importance: those that do not fit are left out. */
export function layOut(names: string[], edges: Graph["edges"], width: number) {
  const nodes = names.slice(0, Math.max(2, Math.floor((width * TALLEST) / ROOM))).map((name) => ({ name }) as Node);
  const height = Math.min(TALLEST, Math.max(220, 120 * Math.sqrt(nodes.length), (2 * nodes.length * ROOM) / width));
  const byName = new Map(nodes.map((node) => [node.name, node]));

  const pairs = new Map<string, Link>();
  for (const { subject, relation, object } of edges) {
    const [source, target] = [byName.get(subject), byName.get(object)];
    if (!source || !target || source === target) continue;
    const key = JSON.stringify([subject, object].toSorted());
    if (!pairs.has(key)) pairs.set(key, { source, target, relations: [], mutual: false });
    const link = pairs.get(key)!;
    link.relations.push(relation);
    link.mutual ||= link.source !== source;
  }
  const links = [...pairs.values()];

  // The pull is weaker along the longer side, so that the graph takes the picture's shape.
  forceSimulation(nodes)
    .force("links", forceLink(links).distance(120))
    .force("apart", forceManyBody().strength(-700))
    .force("labels", forceCollide(50))
    .force("x", forceX().strength((0.06 * height) / width))
    .force("y", forceY().strength((0.06 * width) / height))
    .stop()
    .tick(TICKS);
  fit(nodes, "x", width);
  fit(nodes, "y", height);
  placeLabels(nodes, links);
  return { nodes, links, height };
}

/** Each label slides along its link, from the middle outwards, until it is clear of the names and the other labels. */
function placeLabels(nodes: Node[], links: Link[]): void {
  const taken = nodes.flatMap(({ x, y }) => [
    { x, y },
    { x, y: y + NAME_DROP },
  ]);
  const isClear = (spot: Point) =>
    taken.every(({ x, y }) => Math.abs(x - spot.x) > LABEL.width || Math.abs(y - spot.y) > LABEL.height);
  for (const link of links) {
    const { source, target } = link;
    link.label = [0.5, 0.6, 0.4, 0.7, 0.3]
      .map((along) => ({ x: source.x + along * (target.x - source.x), y: source.y + along * (target.y - source.y) }))
      .find(isClear);
    if (link.label) taken.push(link.label);
  }
}

function fit(nodes: Node[], axis: "x" | "y", size: number): void {
  const values = nodes.map((node) => node[axis]);
  const [low, high] = [Math.min(...values), Math.max(...values)];
  const scale = Math.min(1.5, (size - 2 * MARGIN[axis]) / Math.max(1, high - low));
  for (const node of nodes) node[axis] = size / 2 + (node[axis] - (low + high) / 2) * scale;
}
