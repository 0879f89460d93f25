// The page in www/, served as `npm start` serves it and used as a visitor would.
import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { createServer } from "vite";
import { launchChromium, newProfile, openTab } from "../support/browser.js";
import { root } from "../support/setup.js";
import { PARAPHRASE, STATEMENT } from "../support/story.js";

test("a pasted conversation is found after a reload, with its date, and can be forgotten", async (t) => {
  const server = await createServer({
    root: join(root, "www"),
    logLevel: "warn",
    server: { host: "127.0.0.1", port: 0 },
  });
  t.after(() => server.close());
  await server.listen();
  const browser = await launchChromium();
  const profile = await newProfile(t, browser, { locale: "en-GB", viewport: { width: 1100, height: 640 } });
  t.after(() => browser.close());
  const page = await openTab(profile, server.resolvedUrls.local[0]);
  const settled = (count) => page.getByText(`${count} messages remembered.`, { exact: true }).waitFor();

  await settled(0);
  const markup = "Wrap the word in <b>bold</b> tags.";
  await page.getByLabel("Conversation").fill(`User: How do I stress a word?\nAssistant: ${markup}\nUser: ${STATEMENT}`);
  await page.getByLabel("Said on").fill("2025-03-04");
  await page.getByRole("button", { name: "Remember" }).click();
  await settled(3);

  await page.reload();
  await settled(3);
  await page.getByLabel("Question").fill(PARAPHRASE);
  await page.getByRole("button", { name: "Ask" }).click();
  const first = page.getByRole("listitem").first();
  assert.equal(await first.locator("p").textContent(), STATEMENT);
  assert.equal(await first.locator("small").textContent(), "4 Mar 2025 · user");
  if (process.env.SCREENSHOT) await page.screenshot({ path: process.env.SCREENSHOT });

  await first.getByRole("button", { name: "Forget" }).click();
  await settled(2);
  await page.getByText(STATEMENT).waitFor({ state: "detached" });
  await page.getByLabel("Question").fill("bold tags");
  await page.getByRole("button", { name: "Ask" }).click();
  await first.getByText(markup).waitFor();
  assert.equal(await page.getByRole("alert").textContent(), "");
});
