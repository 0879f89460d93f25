// Connecting the reader to an endpoint, marking passages and talking to the cat.
import { scriptedChat } from "./chat.js";
import { button, openChapter, toLibrary } from "./pages.js";

export const OPENAI = "Another OpenAI-compatible server";
export const ANTHROPIC = "Another Anthropic-compatible server";

export const BOOK = `# The Orchard

Maud Ferris kept the orchard alone. She grafted quinces in March and trusted nobody with her pruning knife.

Her lodger, Edwin Sale, was a piano tuner who paid his rent in coins and never spoke of his family.

# The Frost

A late frost came in May. Maud lit braziers under the trees all night to save the blossom from the cold.

# The Cellar

Edwin Sale was the poisoner. He had hidden the arsenic inside the metronome.
`;

export const replies = (page) => page.getByRole("article", { name: "Quire" });

export async function startChat(t, script) {
  const chat = await scriptedChat(script);
  t.after(chat.close);
  return chat;
}

export async function fillSettings(page, { baseUrl, model, apiKey }, service = OPENAI) {
  await page.getByRole("link", { name: "Settings", exact: true }).click();
  await page.getByLabel("Service").selectOption(service);
  await page.getByLabel("Address").fill(baseUrl);
  await page.getByLabel("Model").fill(model);
  await page.getByLabel("API key").fill(apiKey);
}

/** Opens the reader on the first chapter of `BOOK`, connected to `chat` if there is one. */
export async function startReading(t, reader, { chat, service, ...options } = {}) {
  const page = await reader.open(t, options);
  if (chat) {
    await fillSettings(page, chat.settings, service);
    await button(page, "Save").click();
    await toLibrary(page);
  }
  await page.getByRole("link", { name: /The Green Pencil/ }).waitFor();
  await page
    .locator("input[type=file]")
    .setInputFiles({ name: "Quinces.txt", mimeType: "text/plain", buffer: Buffer.from(BOOK) });
  await inChapter(page, "The Orchard");
  await indexed(page);
  return page;
}

export const indexed = (page) => page.getByText(/^Indexing/).waitFor({ state: "hidden" });

export const inChapter = (page, name) => page.locator(".reader-chapter", { hasText: name }).waitFor();

export async function turnTo(page, chapter) {
  await openChapter(page, chapter);
  await inChapter(page, chapter);
}

/** Selects the page's nth sentence, of which the heading is the first, and acts on it. All by keyboard. */
export async function withSentence(page, nth, action) {
  await button(page, "Contents").focus();
  for (let step = 0; step < nth; step++) await page.keyboard.press("s");
  await page.getByRole("group", { name: "Selected passage" }).getByRole("button", { name: action }).press("Enter");
}

export async function writeNote(page, nth, text) {
  await withSentence(page, nth, "Note");
  await page.getByRole("textbox", { name: "Your note" }).fill(text);
  await page.keyboard.press("Control+Enter");
  await page.getByRole("dialog", { name: "Note" }).waitFor({ state: "hidden" });
}

export async function send(page, text) {
  const field = page.getByRole("textbox", { name: "Message to Quire" });
  await field.or(button(page, "Talk to Quire")).waitFor();
  if (!(await field.isVisible())) await button(page, "Talk to Quire").press("Enter");
  await field.fill(text);
  await field.press("Enter");
}

/** Sends a message and returns the finished reply. */
export async function say(page, text) {
  await send(page, text);
  // The field is emptied when the message has been stored.
  await page.waitForFunction(() => document.querySelector(".composer textarea").value === "");
  await button(page, "Send").waitFor();
  return replies(page).last();
}
