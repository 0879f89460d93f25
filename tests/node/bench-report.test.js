// The speed benchmark's statistics, and how it judges and shows results.
import assert from "node:assert/strict";
import { test } from "node:test";
import { register } from "tsx/esm/api";

register();
const { chart } = await import("../../bench/speed/chart.ts");
const { fillRegion, report, rowsOf } = await import("../../bench/speed/report.ts");
const { lowest, quantile, ratio, recall } = await import("../../bench/speed/statistics.ts");

const upTo = (count) => Array.from({ length: count }, (_, i) => count - i);

/** Chromium's results, from series that are named "size/measure/contender". */
function resultsOf(named) {
  const series = Object.entries(named).map(([key, one]) => [
    `chromium/${key}`,
    { run: "first", ...(typeof one === "number" ? { values: [one] } : one) },
  ]);
  return { setups: { chromium: "A machine." }, series: Object.fromEntries(series), parts: {} };
}

const verdicts = (named, size = 100_000) => rowsOf(resultsOf(named), "chromium", size).map(({ met }) => met);

test("quantiles are values of the sample, ordered as numbers", () => {
  assert.equal(quantile(upTo(200), 0.95), 190);
  assert.equal(quantile([100, 9, 20], 0.5), 20);
});

test("a ratio's spread holds it, and narrows as the sample grows", () => {
  const [few, many] = [20, 400].map((n) => ratio({ values: upTo(n), share: 0.5 }, { values: [n / 4], share: 0.5 }));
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

test("a target is judged in its own direction, and only at its own size", () => {
  assert.deepEqual(verdicts({ "100000/open/purrsist": 100, "100000/open/orama": 1001 }), [true]);
  assert.deepEqual(verdicts({ "100000/open/purrsist": 100, "100000/open/orama": 999 }), [false]);
  assert.deepEqual(verdicts({ "100000/add/purrsist": 14, "100000/add/smallest": 10 }), [true]);
  assert.deepEqual(verdicts({ "100000/add/purrsist": 16, "100000/add/smallest": 10 }), [false]);
  assert.deepEqual(verdicts({ "100000/memory/purrsist": 121e6 }), [false]);
  assert.deepEqual(verdicts({ "100000/open/purrsist": 100 }), [undefined]);
  assert.deepEqual(verdicts({ "1000/open/purrsist": 1, "1000/open/orama": 99 }, 1000), [undefined]);
});

test("a fast vector search misses its target when its recall is low", () => {
  const at = (share) => ({ "100000/vector/purrsist": { values: [1], recall: share }, "100000/vector/hnswlib": 5 });
  assert.deepEqual([verdicts(at(0.98)), verdicts(at(0.979))], [[true], [false]]);
});

test("the report and the chart show a loss, growth, and sides from different runs", () => {
  const results = resultsOf({
    "10000/open/purrsist": 100,
    "100000/open/purrsist": 2000,
    "100000/open/orama": { values: [500], run: "second" },
  });
  assert.match(report(results), /\| 2 s \| Orama: 500 ms \| 0\.25× as fast † \| 10× \| \*\*missed\*\* \|/);
  assert.match(report(results), /\| 100 ms \| 2 s \| 20× \| \*\*missed\*\* \|/);
  assert.match(chart(results), />4×<.*\n.*>slower</);
});

test("writing results replaces the marked region and nothing else", () => {
  const filled = fillRegion("a\n<!-- results -->\nold\n<!-- /results -->\nb", "$& new");
  assert.equal(filled, "a\n<!-- results -->\n\n$& new\n\n<!-- /results -->\nb");
  assert.throws(() => fillRegion("a", "new"), /region/);
});
