import { test } from "node:test";
import { storeCases } from "../support/store-suite.js";
import { startApp } from "./app/start.js";

test("a Durable Object's SQLite follows the Store contract", async (t) => {
  const { act } = await startApp(t);
  for (const name of Object.keys(storeCases)) await t.test(name, () => act("storeCase", name));
});
