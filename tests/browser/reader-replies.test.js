// A reply that is stopped, cut or never comes: the reader is told, loses nothing, and can ask again.
import assert from "node:assert/strict";
import { test } from "node:test";
import { openTab } from "../support/browser.js";
import { ANTHROPIC, OPENAI, replies, say, send, startChat, startReading } from "../support/companion.js";
import { button, toLibrary, until } from "../support/pages.js";
import { useReader } from "../support/reader.js";

const reader = useReader();

const field = (page) => page.getByLabel("Message to Quire");
const hanging = (...pieces) =>
  async function* ({ closed }) {
    yield* pieces;
    await closed;
  };

/** Asks again, and checks that the chat then has the question once, and only the whole reply. */
async function mends(page, script) {
  Object.assign(script, { reply: () => "She keeps an orchard.", isCut: false, failure: undefined });
  await button(page, "Try again").click();
  await until(
    async () => String(await page.locator(".turn > p").allInnerTexts()) === "Who is Maud?,She keeps an orchard.",
  );
  await button(page, "Send").waitFor();
  assert.equal(await button(page, "Try again").count(), 0);
}

test("a double click sends and does not stop, and a stop before the first word is said", async (t) => {
  const script = { reply: hanging() };
  const chat = await startChat(t, script);
  const page = await startReading(t, reader, { chat });
  await button(page, "Talk to Quire").click();
  await field(page).fill("Who is Maud?");
  await button(page, "Send").dblclick({ delay: 40 });
  await until(() => chat.chats.length === 1);
  await button(page, "Stop").click();
  await page.getByText("No answer came").waitFor();
  await mends(page, script);
  assert.equal(chat.chats.at(-1).question, "Who is Maud?");
});

test("what had come of a reply is kept over a reload, and another tab leaves it alone meanwhile", async (t) => {
  const script = { reply: hanging("She keeps") };
  const page = await startReading(t, reader, { chat: await startChat(t, script) });
  await send(page, "Who is Maud?");
  await replies(page).getByText("She keeps").waitFor();
  const other = await openTab(page.context(), page.url());
  await button(other, "Talk to Quire").click();
  await other.getByRole("article", { name: "You" }).waitFor();
  assert.equal(await replies(other).count(), 0);
  await other.close();

  await page.reload();
  await button(page, "Talk to Quire").click();
  await replies(page).filter({ hasText: "She keeps" }).getByText("the page was closed before the end").waitFor();
  await mends(page, script);
});

for (const service of [OPENAI, ANTHROPIC]) {
  test(`a reply that ends at its limit of length says so: ${service}`, async (t) => {
    const script = { reply: () => "She keeps an", isCut: true };
    const page = await startReading(t, reader, { chat: await startChat(t, script), service });
    assert.match(await (await say(page, "Who is Maud?")).innerText(), /She keeps an.*limit of length/s);
    await mends(page, script);
  });
}

test("a failure is told in the server's words", async (t) => {
  const script = { failure: "The GPU is <b>busy</b>" };
  const page = await startReading(t, reader, { chat: await startChat(t, script) });
  await say(page, "Who is Maud?");
  assert.match(await page.getByRole("alert").innerText(), /The server said: The GPU is <b>busy<\/b>/);
  script.failure = "Still busy";
  await button(page, "Try again").click();
  await page.getByRole("alert").getByText("Still busy").waitFor();
  await mends(page, script);
});

test("each book has its own reply, trouble and draft", async (t) => {
  let finish;
  const script = {
    async *reply() {
      await new Promise((resolve) => (finish = resolve));
      yield "She keeps an orchard.";
    },
  };
  const chat = await startChat(t, script);
  const page = await startReading(t, reader, { chat });
  const open = (name) => toLibrary(page).then(() => page.getByRole("link", { name }).click());
  await send(page, "Who is Maud?");
  await until(() => finish);
  await field(page).fill("And Edwin");

  await open(/The Green Pencil/);
  assert.equal(await field(page).inputValue(), "");
  script.failure = "Out of memory";
  await say(page, "Who is Nessa?");
  await page.getByRole("alert").getByText("Out of memory").waitFor();
  finish();

  await open(/Quinces/);
  await replies(page).getByText("She keeps an orchard.").waitFor();
  assert.equal(await field(page).inputValue(), "And Edwin");
  assert.equal(await page.getByRole("alert").count(), 0);
});

test("a connection that breaks while the page closes is not blamed on the model", async (t) => {
  const chat = await startChat(t, { reply: hanging("She keeps") });
  const page = await startReading(t, reader, { chat });
  await send(page, "Who is Maud?");
  await replies(page).getByText("She keeps").waitFor();
  // The order of a real reload, with time between the steps for the page to act.
  await page.evaluate(() => dispatchEvent(new Event("beforeunload")));
  await chat.close();
  await button(page, "Send").waitFor();
  await page.reload();
  await button(page, "Talk to Quire").click();
  assert.match(await replies(page).innerText(), /She keeps.*the page was closed before the end/s);
});
