// The reader's companion, as a visitor meets it: the production build in a browser, with a scripted endpoint.
import assert from "node:assert/strict";
import { test } from "node:test";
import { needs, openTab } from "../support/browser.js";
import {
  ANTHROPIC,
  fillSettings,
  inChapter,
  indexed,
  OPENAI,
  replies,
  say,
  send,
  startChat,
  startReading,
  turnTo,
  withSentence,
  writeNote,
} from "../support/companion.js";
import { button, until } from "../support/pages.js";
import { findings, offlineReady, useReader } from "../support/reader.js";
import { listen } from "../support/server.js";

const reader = useReader();

const assertAccessible = async (page) => assert.deepEqual(await findings(page), []);

test("what was highlighted and said is recalled offline, after the reader was closed", needs("offline"), async (t) => {
  const chat = await startChat(t, { reply: () => "A lovely <b>memory</b> to have." });
  const host = await reader.host(t);
  const first = await startReading(t, reader, { chat, url: host.url, offline: true });
  const profile = first.context();
  await withSentence(first, 3, "Highlight");
  const reply = await say(first, "My grandmother made jam from her own fruit trees.");
  assert.match(await reply.innerText(), /A lovely <b>memory<\/b> to have\./);
  await say(first, "The bus is late again.");
  await indexed(first);
  await offlineReady(first);
  const url = first.url();
  await first.close();
  await Promise.all([chat.close(), host.server.close()]);

  await profile.clock.setSystemTime(Date.now() + 3 * 24 * 3_600_000);
  const page = await openTab(profile, url);
  // Only now: a tab that is opened in an offline profile may still say that it is online (Playwright issue 42174).
  await profile.setOffline(true);
  await page.waitForFunction(() => !navigator.onLine);
  const welcome = page.getByRole("status").filter({ hasText: "Welcome back" });
  assert.match(await welcome.innerText(), /3 days ago, in “The Orchard”.*The bus is late/s);

  // It shares no word with the message, which is not the latest, so only the stored model can find it.
  const recalled = await say(page, "Which relative cooked preserves?");
  assert.match(await recalled.innerText(), /We are offline, so I answer by quoting/);
  await assertAccessible(page);
  await recalled.getByRole("button", { name: /You said.*My grandmother made jam/ }).click();
  await page.locator("article:focus", { hasText: "My grandmother made jam" }).waitFor();

  await page.getByRole("tab", { name: "Chat" }).press("ArrowRight");
  await page.getByRole("list", { name: "Marks" }).getByText("She grafted quinces in March").waitFor();
  await assertAccessible(page);
});

test("nothing from further on reaches a prompt, and the book's words never become a fact", async (t) => {
  const chat = await startChat(t, {
    reply: ({ question }) => (question.includes("shocked") ? "Yes, the tuner was the villain." : "Purr."),
    // A model that takes whatever it is shown for a fact about the user.
    extract: ({ text }) => [`The user said: ${text}`],
  });
  const page = await startReading(t, reader, { chat, model: true });
  await say(page, "I once took piano lessons from a lodger.");
  await turnTo(page, "The Cellar");
  await withSentence(page, 2, "Highlight");
  await writeNote(page, 3, "Edwin fooled me completely.");
  await withSentence(page, 3, "Ask Quire");
  await say(page, "I am shocked that Edwin is a murderer.");
  assert.match(chat.chats.at(-1).question, /arsenic inside the metronome/);

  // Leaving the book sends what waits for extraction.
  await page.getByRole("link", { name: "Library" }).click();
  await until(() => chat.background.some(({ prompt }) => prompt.includes("murderer")));
  await page.getByRole("link", { name: "What I remember" }).click();
  await page.getByRole("tab", { name: "Facts" }).click();
  await page.getByText("The user said: I am shocked").first().waitFor();
  for (const { prompt } of chat.background) assert.doesNotMatch(prompt, /poisoner|arsenic|quinces in March|villain/);

  await page.getByRole("link", { name: "Library" }).click();
  await page.getByRole("link", { name: /Quinces/ }).click();
  await inChapter(page, "The Cellar");
  await say(page, "Who is Edwin Sale, and what do I think of him?");
  const later = ["poisoner", "arsenic", "murderer", "villain", "fooled", "The user said: Edwin", "The Cellar"];
  for (const words of later) assert.ok(chat.chats.at(-1).prompt.includes(words), `At the end it has "${words}".`);

  await withSentence(page, 2, "Ask Quire");
  await turnTo(page, "The Frost");
  const reply = await say(page, "Who is Edwin Sale again, and what do I think of him?");
  const { prompt } = chat.chats.at(-1);
  for (const words of later) assert.ok(!prompt.includes(words), `Earlier on it lacks "${words}".`);
  for (const words of ["piano tuner", "piano lessons", "braziers"]) assert.ok(prompt.includes(words), words);
  assert.doesNotMatch(await page.getByRole("log").innerText(), /murderer/);

  await reply.getByText(/Drew on/).click();
  await reply.getByRole("button", { name: /Passage.*piano tuner/ }).click();
  await inChapter(page, "The Orchard");
  await button(page, "Go back").click();
  await inChapter(page, "The Frost");
});

test("a chat about an earlier book is recalled in the next, and a click goes back to it", async (t) => {
  const chat = await startChat(t);
  const page = await startReading(t, reader, { chat });
  await say(page, "Stories about lonely gardeners always move me.");
  await page.getByRole("link", { name: "Library" }).click();
  await page.getByRole("link", { name: /The Green Pencil/ }).click();
  const reply = await say(page, "Which stories move me?");
  assert.match(chat.chats.at(-1).prompt, /Quinces.*lonely gardeners/);
  assert.doesNotMatch(chat.chats.at(-1).prompt, /Maud/);

  await reply.getByText(/Drew on/).click();
  await reply.getByRole("button", { name: /You said · Quinces/ }).click();
  await inChapter(page, "The Orchard");
  await page.locator("article:focus", { hasText: "lonely gardeners" }).waitFor();
});

test("a note can be edited, and removing it takes it out of the replies that quoted it", async (t) => {
  const page = await startReading(t, reader);
  await writeNote(page, 2, "She reminds me of my aunt.");
  await button(page, "Talk to Quire").click();
  await page.getByRole("tab", { name: /Marks/ }).click();
  await button(page, "Edit").click();
  await page.getByRole("textbox", { name: "Your note" }).fill("She reminds me of my godmother.");
  await button(page, "Save note").click();
  await page.getByRole("tab", { name: "Chat" }).click();
  assert.match(await (await say(page, "Who does she remind me of?")).innerText(), /godmother/);

  await page.getByRole("tab", { name: /Marks/ }).click();
  await button(page, "Remove").click();
  await page.getByText("No marks yet").waitFor();
  await page.getByRole("tab", { name: "Chat" }).click();
  await replies(page).filter({ hasNotText: "godmother" }).waitFor();
});

test("with no model the cat quotes, offers a thought that fits the page, and extracts once it has one", async (t) => {
  const page = await startReading(t, reader, { model: true });
  await writeNote(page, 2, "One cold night in spring killed all the blossom on my apple trees.");
  await writeNote(page, 3, "I must renew my passport before the summer.");
  const reply = await say(page, "What is the lodger's job?");
  assert.match(await reply.innerText(), /I have no language model, so I answer by quoting.*piano tuner/s);
  assert.doesNotMatch(await reply.innerText(), /poisoner/);

  await page.keyboard.press("Escape");
  await page.locator(":focus[aria-label='Talk to Quire']").waitFor();
  await turnTo(page, "The Frost");
  await page.getByRole("button", { name: "This reminds me" }).press("Enter");
  await page.locator("button:focus", { hasText: "my apple trees" }).waitFor();

  const chat = await startChat(t);
  await page.getByRole("link", { name: "Library" }).click();
  await fillSettings(page, chat.settings);
  await button(page, "Save").click();
  await button(page, "Share them").click();
  await until(() => chat.background.some(({ prompt }) => prompt.includes("passport")));
});

test("a reply streams in Anthropic's protocol and can be stopped, and a failed call falls back to quoting", async (t) => {
  const script = {
    async *reply({ closed }) {
      yield "She keeps an orchard, 果园";
      await closed;
    },
  };
  const chat = await startChat(t, script);
  const page = await startReading(t, reader, { chat, service: ANTHROPIC });
  await send(page, "Who is Maud?");
  await replies(page).getByText("She keeps an orchard, 果园").waitFor();
  await button(page, "Stop").click();
  await chat.chats[0].closed;
  await replies(page).filter({ hasText: "She keeps an orchard" }).getByText("Stopped before the end.").waitFor();
  assert.match(chat.chats[0].body.system, /You are Quire/);

  script.cors = false;
  await send(page, "Who grafted the quinces?");
  const reply = replies(page).filter({ hasText: /did not answer.*She grafted quinces/s });
  assert.match(await reply.innerText(), /did not answer, so I answer by quoting.*She grafted quinces/s);
  assert.match(await page.getByRole("alert").innerText(), /CORS/);
});

test("the test button tells a wrong key, model or address from CORS and from a server that is down", async (t) => {
  const chat = await startChat(t);
  const withoutCors = await startChat(t, { cors: false });
  const down = await listen(() => {});
  await down.close();
  const page = await reader.open(t);
  const outcome = page.getByRole("form").getByRole("status");

  async function verdict(changes, service) {
    await fillSettings(page, { ...chat.settings, ...changes }, service);
    await button(page, "Test connection").click();
    return outcome.filter({ hasText: /./, hasNotText: "Asking the model" }).innerText();
  }

  for (const service of [OPENAI, ANTHROPIC]) {
    assert.match(await verdict({}, service), /It works/);
    const refused = await verdict({ apiKey: "wrong-key" }, service);
    assert.match(refused, /refused the API key.*Incorrect key/s);
    assert.doesNotMatch(refused, /wrong-key/);
    assert.match(await verdict({ model: "missing" }, service), /does not offer that model/);
  }
  assert.match(await verdict({ baseUrl: `${chat.settings.baseUrl}/nowhere` }), /no chat API at that address/);
  assert.match(await verdict({ baseUrl: withoutCors.settings.baseUrl }), new RegExp(`CORS.*${reader.server.url}`));
  assert.match(await verdict({ baseUrl: down.url }), /Nothing answered/);
  assert.match(await verdict({ baseUrl: "not an address" }), /must start with http/);
  await assertAccessible(page);
});

test("no service comes with a model's name, and the form offers those that the endpoint lists", async (t) => {
  const script = { models: ["<b>another</b>", "scripted"] };
  const chat = await startChat(t, script);
  const page = await reader.open(t, { hash: "#/settings" });
  const outcome = page.getByRole("form").getByRole("status");
  for (const service of ["Ollama", "Anthropic", "OpenAI", "OpenRouter", "DeepSeek"]) {
    await page.getByLabel("Service").selectOption(service);
    assert.equal(await page.getByLabel("Model").inputValue(), "");
  }

  async function list(changes, service) {
    await fillSettings(page, { ...chat.settings, model: "", ...changes }, service);
    await button(page, "List models").click();
    return outcome.filter({ hasText: /./, hasNotText: "Asking for" }).innerText();
  }
  for (const service of [OPENAI, ANTHROPIC]) {
    assert.match(await list({ apiKey: "wrong-key" }, service), /refused the API key/);
    assert.match(await list({}, service), /Choose one/);
    const offered = page.getByLabel("Choose from the list");
    assert.deepEqual((await offered.locator("option").allTextContents()).slice(1), script.models);
    await offered.selectOption("scripted");
    await button(page, "Test connection").click();
    await outcome.getByText("It works: scripted answered").waitFor();
  }
  await assertAccessible(page);
  assert.match(await list({ baseUrl: `${chat.settings.baseUrl}/nowhere` }), /lists no models/);
  script.models = [];
  assert.match(await list({}), /lists no models/);
});

test("the key stays with its service, and choosing none erases it", async (t) => {
  const chat = await startChat(t);
  const page = await reader.open(t);
  const stored = () => page.evaluate(() => JSON.stringify(localStorage));
  await fillSettings(page, chat.settings);
  await button(page, "Save").click();
  await page.reload();
  assert.equal(await page.getByLabel("API key").inputValue(), chat.settings.apiKey);
  assert.ok((await stored()).includes(chat.settings.apiKey));

  await page.getByLabel("Service").selectOption(ANTHROPIC);
  assert.equal(await page.getByLabel("API key").inputValue(), "");
  await page.getByLabel("Service").selectOption("");
  await button(page, "Save").click();
  assert.ok(!(await stored()).includes(chat.settings.apiKey));
});
