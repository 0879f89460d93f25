// node tests/formats/write-reader.js FOLDER: uses the reader in Chromium, and writes all that it then keeps.
// It runs against a release, as writing.js says.
import { setTimeout as sleep } from "node:timers/promises";
import { launchChromium } from "../support/browser.js";
import { scriptedChat } from "../support/chat.js";
import { epub, paragraphs } from "../support/epub.js";
import { BEES, story } from "../support/facts.js";
import { DESKTOP, readerBuild } from "../support/reader.js";
import { showTab } from "../support/remembered.js";
import { files, listen } from "../support/server.js";
import { dumpSiteData } from "./site-data.js";
import { keep, stripes } from "./writing.js";

const chat = await scriptedChat({ ...story(), reply: () => "Then you know about patience." });
const server = await listen(files({ "/reader/": await readerBuild() }));
const browser = await launchChromium();
const page = await browser.newPage({ ...DESKTOP, locale: "en-US", serviceWorkers: "block" });
const press = (name, role = "button") => page.getByRole(role, { name, exact: true }).click();
async function withSentence(nth, action) {
  await page.getByRole("button", { name: "Contents" }).focus();
  for (let step = 0; step < nth; step++) await page.keyboard.press("s");
  await page.getByRole("group", { name: "Selected passage" }).getByRole("button", { name: action }).press("Enter");
}

await page.goto(`${server.url}/reader/#/settings`);
await page.getByLabel("Service").selectOption("Another OpenAI-compatible server");
await page.getByLabel("Address").fill(chat.settings.baseUrl);
await page.getByLabel("Model").fill(chat.settings.model);
await page.getByLabel("API key").fill(chat.settings.apiKey);
await press("Save");
await press("Library", "link");
await page.getByRole("link", { name: /The Green Pencil/ }).waitFor();

const buffer = await epub({
  title: "Tides",
  chapters: [
    { title: "Harbour", body: "<p>The ferry left at dawn.</p>" },
    { title: "Sandbar", body: `<p>A heron stood on one leg.</p>${paragraphs("Sandbar", 20)}` },
    { title: "Lighthouse", body: "<p>The keeper was the smuggler.</p>" },
  ],
  metadata: '<meta name="cover" content="r0"/>',
  resources: { "cover.bmp": ["image/bmp", stripes] },
});
await page.getByLabel("Book file").setInputFiles({ name: "tides.epub", mimeType: "application/epub+zip", buffer });
await press("Appearance");
await press("Larger type");
await press("Dark");
await page.keyboard.press("Escape");
await press("Contents");
await press("Sandbar");
await page.locator(".reader-chapter", { hasText: "Sandbar" }).waitFor();
await withSentence(2, "Highlight");
await withSentence(2, "Note");
await page.getByRole("textbox", { name: "Your note" }).fill("My aunt painted these birds.");
await press("Save note");
for (let turns = 0; turns < 2; turns++) await press("Next page").then(() => sleep(1000));
await press("Talk to Quire");
await page.getByRole("textbox", { name: "Message to Quire" }).fill(BEES.said);
await press("Send");
await page.getByText("about patience").first().waitFor();
await page.getByRole("button", { name: "Send", exact: true }).waitFor();
await page.getByText(/^Indexing/).waitFor({ state: "hidden" });

await press("Library", "link");
await press("What I remember", "link");
await showTab(page, "Facts");
await page.getByText(BEES.fact).first().waitFor();
// No screen tells when the last vector has been stored.
let [dump, before] = [""];
while (dump !== before)
  [before, dump] = [dump, JSON.stringify(await sleep(3000).then(() => page.evaluate(dumpSiteData)))];
keep("site-data.json", dump);
await Promise.all([browser.close(), server.close(), chat.close()]);
