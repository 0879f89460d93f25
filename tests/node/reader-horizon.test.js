// How far the reader's cat has read, after each kind of move. A page is 10 long.
import assert from "node:assert/strict";
import { test } from "node:test";
import { tsImport } from "tsx/esm/api";

const { Horizon } = await tsImport("../../www/reading/horizon.ts", import.meta.url);

/** The page that the cat is on after steps such as "turn 4", "talk" and "reload". */
function pageAfter(steps) {
  let [horizon, page] = [new Horizon()];
  for (const [move, to] of steps.split(", ").map((step) => step.split(" "))) {
    if (to) page = { start: to * 10 - 10, end: to * 10 };
    if (move === "reload") horizon = new Horizon(horizon.state);
    if (move === "talk") horizon.hold();
    else horizon.arrive(page, move === "reload" ? "open" : move);
  }
  return horizon.position / 10;
}

for (const [steps, page] of [
  ["open 9, turn 8", 8],
  ["open 9, talk, turn 8", 9],
  ["open 9, talk, turn 8, reload", 9],
  ["open 9, talk, turn 8, turn 7", 7],
  ["open 9, talk, turn 10, turn 9, turn 8", 9],
  ["open 9, talk, jump 8", 8],
  ["open 9, glance 3, turn 2, turn 1", 9],
  ["open 9, link 90", 9],
  ["open 9, link 90, reload", 9],
  ["open 9, link 90, turn 91, turn 92, turn 93", 93],
  ["open 9, link 90, turn 91, turn 92, turn 93, link 9", 9],
  ["open 9, glance 90", 9],
  ["open 9, glance 90, glance 9, turn 10", 10],
]) {
  test(`after ${steps}, the cat is on page ${page}`, () => assert.equal(pageAfter(steps), page));
}
