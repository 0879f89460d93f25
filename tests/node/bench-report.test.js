// The speed benchmark's statistics, and how it shows results.
import assert from "node:assert/strict";
import { test } from "node:test";
import { register } from "tsx/esm/api";

register();
const { chart } = await import("../../bench/speed/chart.ts");
const { fillRegion, report, rowsOf } = await import("../../bench/speed/report.ts");
const { lowest, paired, quantile, ratio, recall } = await import("../../bench/speed/statistics.ts");

const upTo = (count) => Array.from({ length: count }, (_, i) => count - i);

/** Chromium's results, from series that are named "size/measure/contender". */
function resultsOf(named) {
  const series = Object.entries(named).map(([key, one]) => [
    `chromium/${key}`,
    { run: "first", ...(typeof one === "number" ? { values: [one] } : one) },
  ]);
  return { setups: { chromium: "A machine." }, series: Object.fromEntries(series), parts: {} };
}

const cellsOf = (named) => rowsOf(resultsOf(named), "chromium", 1000).map(({ cells }) => cells);

test("quantiles are values of the sample, ordered as numbers", () => {
  assert.equal(quantile(upTo(200), 0.95), 190);
  assert.equal(quantile([100, 9, 20], 0.5), 20);
});

test("a ratio is the median of the pairs' own ratios, not the ratio of the medians", () => {
  assert.equal(ratio(paired({ values: [2, 10, 200] }, { values: [1, 10, 100] }), 0.5).value, 2);
});

test("what slows both sides of a pair alike adds no spread, at the median or at p95", () => {
  const pairs = upTo(200).map((time) => [time * 4, time]);
  for (const share of [0.5, 0.95]) assert.deepEqual(ratio(pairs, share), { value: 4, low: 4, high: 4 });
});

test("a ratio at p95 compares each side's own slowest questions", () => {
  const pairs = upTo(100).map((time) => [time * 3, 101 - time]);
  assert.equal(ratio(pairs, 0.95).value, 3);
});

test("a ratio's spread holds it, and narrows as the sample grows", () => {
  const [few, many] = [20, 400].map((n) =>
    ratio(
      upTo(n).map((time) => [time, n / 4]),
      0.5,
    ),
  );
  for (const { low, value, high } of [few, many]) assert.ok(low < 2 && value === 2 && high > 2);
  assert.ok(many.high - many.low < (few.high - few.low) / 2);
});

test("recall counts the exact neighbours that were found, in any order", () => {
  assert.equal(
    recall(
      [[2, 1], [1]],
      [
        [1, 2],
        [3, 4],
      ],
    ),
    0.5,
  );
});

test("the search for a setting finds the lowest that is enough, or ends at the highest", async () => {
  for (const least of [10, 11, 37, 80, 100]) assert.equal(await lowest(10, 100, async (ef) => ef >= least), least);
  assert.equal(await lowest(10, 100, async () => false), 100);
});

test("a peer that was asked fewer questions is compared on those alone", () => {
  const [, beside] = cellsOf({
    "1000/search/purrsist": { values: [1, 9, 9, 2, 9, 9, 3, 9, 9] },
    "1000/search/mem0": { values: [10, 20, 30], every: 3 },
  });
  assert.deepEqual(beside, ["Hybrid search", "2 ms", "Mem0: 20 ms", "10× as fast"]);
});

test("a time is given as a multiple of our own other time, and stands alone without a peer", () => {
  assert.deepEqual(cellsOf({ "1000/add/purrsist": 14, "1000/add/smallest": 10 }), [
    ["One durable `add`", "14 ms", "at 1,000: 10 ms", "1.4× the time"],
  ]);
  assert.deepEqual(cellsOf({ "1000/open/purrsist": 14 }), [["Open to first result", "14 ms", "", ""]]);
});

test("a vector search shows its recall beside its time", () => {
  const [[, ours]] = cellsOf({ "1000/vector/hnsw": { values: [1], recall: 0.979 }, "1000/vector/hnswlib": 5 });
  assert.equal(ours, "1 ms (recall 0.9790)");
});

test("whole messages have a table of their own, and stay out of the chart", () => {
  const results = resultsOf({
    "1000/open/purrsist": 1,
    "1000/open/orama": 2,
    "10000/whole open/purrsist": 10,
    "10000/whole open/orama": 70,
  });
  assert.deepEqual(report(results).match(/^#### .*/gm), ["#### 1,000 messages", "#### 10,000 whole messages"]);
  assert.match(chart(results), />1,000 messages<[^]*>2×</);
});

test("the report and the chart show a loss, growth, and sides from different runs", () => {
  const results = resultsOf({
    "10000/open/purrsist": 100,
    "100000/open/purrsist": 2000,
    "100000/open/orama": { values: [500], run: "second" },
  });
  assert.match(report(results), /\| 2 s \| Orama: 500 ms \| 0\.25× as fast † \|$/m);
  assert.match(report(results), /\| 100 ms \| 2 s \| 20× \|$/m);
  assert.match(chart(results), />4×<.*\n.*>slower</);
});

test("writing results replaces the marked region and nothing else", () => {
  const filled = fillRegion("a\n<!-- results -->\nold\n<!-- /results -->\nb", "$& new");
  assert.equal(filled, "a\n<!-- results -->\n\n$& new\n\n<!-- /results -->\nb");
  assert.throws(() => fillRegion("a", "new"), /region/);
});
