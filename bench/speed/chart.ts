// The README's chart: a pair of bars for each measure. It has its own background, so it reads on any page.

import { count, type Row, rowsOf, sizesOf, times } from "./report.ts";
import type { Results } from "./results.ts";

const [WIDTH, MARGIN, TOP, ROW] = [840, 32, 96, 66];
const BARS = { left: 244, longest: 270, height: 16 };

const STYLE = `
  text { font: 13px system-ui, -apple-system, "Segoe UI", Helvetica, Arial, sans-serif; fill: #5c5752 }
  .card { fill: #fffdfa; stroke: #e4ded6 } .rule { stroke: #eee8e0 }
  .title, .label, .own { fill: #211d1a; font-weight: 600 } .title { font-size: 20px } .label { font-size: 15px }
  .ours, .ahead { fill: #c8501e } .peer { fill: #c4beb6 } .ratio { font-size: 22px; font-weight: 700 }
  @media (prefers-color-scheme: dark) {
    text { fill: #b0aaa3 } .card { fill: #17181c; stroke: #33353c } .rule { stroke: #282a30 }
    .title, .label, .own { fill: #f3f0ec } .ours, .ahead { fill: #ff9560 } .peer { fill: #565962 }
  }`;

const escape = (words: string) => words.replaceAll("&", "&amp;").replaceAll("<", "&lt;");
const text = (x: number, y: number, words: string, style = "", anchor = "start") =>
  `<text x="${x}" y="${y}" class="${style}" text-anchor="${anchor}">${escape(words)}</text>`;

function drawRow(row: Row, note: string, y: number): string[] {
  const [ours, peer, speed] = [row.ours, row.peer!, row.ratio!.value];
  const bar = (value: number, top: number, style: string, words: string) => {
    const width = Math.max(3, Math.round((BARS.longest * value) / Math.max(ours.value, peer.value)));
    const rect = `<rect x="${BARS.left}" y="${top}" width="${width}" height="${BARS.height}" rx="3" class="${style}"/>`;
    return rect + text(BARS.left + width + 8, top + 13, words, style === "ours" ? "own" : "");
  };
  return [
    `<path d="M${MARGIN} ${y}H${WIDTH - MARGIN}" class="rule"/>`,
    text(MARGIN, y + 29, row.chart!.title, "label"),
    text(MARGIN, y + 48, note),
    bar(ours.value, y + 14, "ours", `${ours.text} · purrsist`),
    bar(peer.value, y + 36, "peer", `${peer.text} · ${peer.name}`),
    text(WIDTH - MARGIN, y + 32, times(Math.max(speed, 1 / speed)), speed >= 1 ? "ratio ahead" : "ratio", "end"),
    text(WIDTH - MARGIN, y + 50, speed >= 1 ? "faster" : "slower", "", "end"),
  ];
}

/** Chromium's results for the most short messages, or Node's if there are none. */
export function chart(results: Results): string {
  const host = results.setups.chromium ? "chromium" : "node";
  const shown = (size: number) => rowsOf(results, host, size).filter((row) => row.chart && row.peer);
  const size = sizesOf(results, host).find((one) => shown(one).length > 0);
  const rows = [...(size ? shown(size) : []), ...shown(0)];
  const height = TOP + rows.length * ROW + 14;
  const title = `How long it takes in ${host === "node" ? "Node" : "Chromium"}`;
  const summary = rows.map((row) => `${row.chart!.title}: ${row.ours.text}, and ${row.peer!.name} ${row.peer!.text}.`);
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${WIDTH} ${height}" width="${WIDTH}" height="${height}" role="img">`,
    `<title>${title}</title><desc>${escape(summary.join(" "))}</desc><style>${STYLE}</style>`,
    `<rect x="0.5" y="0.5" width="${WIDTH - 1}" height="${height - 1}" rx="14" class="card"/>`,
    text(MARGIN, 48, title, "title"),
    text(
      MARGIN,
      72,
      "Shorter is better. Each pair has its own scale. The same model, messages and vectors on both sides.",
    ),
    ...rows.flatMap((row, i) => drawRow(row, row.chart!.note.replace("%", count(size ?? 0)), TOP + i * ROW)),
    "</svg>\n",
  ].join("\n");
}
