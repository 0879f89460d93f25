// The reader in Chinese, and its offer of the multilingual model.
import assert from "node:assert/strict";
import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { has, openTab } from "../support/browser.js";
import { scriptedChat } from "../support/chat.js";
import { multilingualFolder } from "../support/models.js";
import { findings, offlineReady, PHONE, useReader, withoutModel } from "../support/reader.js";
import { pastFile, search, storageSays } from "../support/remembered.js";
import { files } from "../support/server.js";

const reader = useReader();

const button = (page, name) => page.getByRole("button", { name, exact: true });
const link = (page, name) => page.getByRole("link", { name, exact: true });
const tab = (page, name) => page.getByRole("tab", { name, exact: true });
const langOf = (page) => page.locator("html").getAttribute("lang");
const choose = (input, name, text) => input.setInputFiles({ name, mimeType: "text/plain", buffer: Buffer.from(text) });

/** The words in Latin letters that are shown or read out, other than names. */
async function englishIn(page) {
  const text = await page.evaluate(() => {
    const labels = ["aria-label", "title", "placeholder"].flatMap((name) =>
      [...document.querySelectorAll(`[${name}]`)].map((element) => element.getAttribute(name)),
    );
    return [document.title, document.body.innerText, ...labels].join(" ");
  });
  const names =
    /UTF-|Big5|JIS|EUC-|Windows-|Macintosh|ISO-|KOI8|Inglenook|Quire|EPUB|English|Shift|Ollama|LM Studio|Anthropic|OpenAI|OpenRouter|DeepSeek|ChatGPT|Claude|Mem0|Kindle|My Clippings\.txt|npm start.*/g;
  return text.replace(names, "").match(/[a-z]{3,}/gi) ?? [];
}

test("the language is the browser's first that it speaks, until one is chosen, which all tabs keep", async (t) => {
  const page = await reader.open(t, { locale: "zh-HK", hash: "#/settings" });
  assert.equal(await langOf(page), "zh-Hant");
  for (const [languages, expected] of [
    [["fr", "zh-SG", "en"], "zh-Hans"],
    [["zh-MO"], "zh-Hant"],
    [["zh"], "zh-Hans"],
    [["de", "not a tag"], "en"],
    [["zh-Hant-CN"], "zh-Hant"],
    [["zh-Hans-TW"], "zh-Hans"],
    [["en-AU", "zh-TW"], "en"],
    [["zh-TW"], "zh-Hant"],
  ]) {
    await page.evaluate((value) => {
      Object.defineProperty(navigator, "languages", { value, configurable: true });
      dispatchEvent(new Event("languagechange"));
    }, languages);
    assert.equal(await langOf(page), expected, String(languages));
  }

  await page.getByLabel("語言", { exact: true }).selectOption("简体中文");
  await page.getByRole("heading", { name: "设置" }).waitFor();
  const other = await openTab(page.context(), `${reader.url}#/memory`);
  await tab(other, "存储").click();
  await other
    .getByLabel("导出的文件")
    .setInputFiles({ name: "past", mimeType: "text/plain", buffer: (await pastFile()).buffer });
  await tab(other, "事实").click();
  await other.getByText("截至2025年5月1日。").waitFor();
  await page.getByLabel("语言", { exact: true }).selectOption("English");
  await other.getByText("Until May 1, 2025.").waitFor();
});

test("in Chinese no screen has an English word, and the cat answers in the form that it was asked in", async (t) => {
  const page = await reader.open(t, { ...PHONE, locale: "zh-TW" });
  async function look(ready) {
    await ready.first().waitFor();
    assert.deepEqual(await englishIn(page), [], String(ready));
    assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth));
  }
  await choose(page.getByLabel("書籍檔案"), "空", "");
  await look(page.getByText("檔案是空的"));
  await page.getByRole("link", { name: "綠鉛筆" }).click();
  await page.locator(".reader-percent").waitFor();
  await page.locator(".reader-indexing").waitFor({ state: "detached" });
  await button(page, "外觀").click();
  await look(button(page, "淺色"));
  await button(page, "關閉").click();
  await button(page, "和 Quire 聊聊").click();
  for (const [question, reply] of [
    ["船夫是誰？", /只能把找到的內容摘錄給你看.*安塞爾/s],
    ["船夫是谁？", /下面这些/],
  ]) {
    await page.getByRole("textbox").fill(question);
    await button(page, "傳送").click();
    await look(page.getByRole("article", { name: "Quire" }).filter({ hasText: reply }));
  }

  await page.goto(`${reader.url}#/memory`);
  await page.getByRole("searchbox").fill("船夫");
  await page.getByText("為什麼排第 1？").click();
  await look(page.getByText(/加 \d\.\d 分/));
  await tab(page, "儲存空間").click();
  await choose(page.getByLabel("匯出的檔案"), "清單", "買牛奶\n");
  await look(page.getByText("無法匯入這個檔案。內容的格式不對"));

  // This site has no multilingual model, so it was never offered, and the settings say how to get it.
  await link(page, "設定").click();
  await look(page.getByText("npm start -- --multilingual"));
  assert.equal(await page.getByRole("button", { name: /多語言模型/ }).count(), 0);
  await link(page, "書櫃").click();
  await look(page.getByText(/已讀 \d+%/));
  assert.equal(await button(page, "下載模型").count(), 0);
});

/** A host of the reader and the multilingual model, whose weights wait for `held`. */
async function hostBoth(t, handle, held) {
  const folder = await multilingualFolder(["han", "latin"]);
  const model = files({ "/reader/multilingual/": folder });
  const host = await reader.host(t, async (request, response) => {
    if (!request.url.includes("/multilingual/")) return handle(request, response);
    if (!/\.(json|txt)$/.test(request.url)) await held;
    model(request, response);
  });
  return { ...host, folder };
}

const offer = (page) => page.getByRole("region", { name: "Search by meaning" });

test("writing that the hosted model can read brings the offer, and a refusal is kept", async (t) => {
  const chat = await scriptedChat();
  t.after(chat.close);
  const { url, server } = await hostBoth(t, withoutModel(reader.files));
  const page = await reader.open(t, { url });
  await page.evaluate(
    (settings) => localStorage.setItem("inglenook.endpoint", JSON.stringify(settings)),
    chat.settings,
  );
  await page.reload();
  await page.getByRole("link", { name: "The Green Pencil" }).click();
  await button(page, "Talk to Quire").click();
  async function say(text) {
    await page.getByLabel("Message to Quire").fill(text);
    await button(page, "Send").click();
    await page.getByRole("article", { name: "You" }).filter({ hasText: text }).waitFor();
    await button(page, "Send").waitFor();
  }
  const asked = () => server.paths.filter((path) => path.includes("/multilingual/"));

  await say("The ferryman reminds me of someone in 红楼梦, though I forget which of them.");
  assert.deepEqual(asked(), []);
  // This copy was cut to Chinese and Latin letters.
  await say("Паромщик что-то скрывает.");
  assert.equal(await offer(page).count(), 0);
  await say("我覺得這個船夫有祕密。");
  assert.match(chat.chats.at(-1).prompt, /language\W+zh-Hant/);
  await button(offer(page), "No, thanks").click();
  await offer(page).waitFor({ state: "detached" });

  await page.reload();
  await button(page, "Talk to Quire").click();
  await say("他的罐子裡裝了什麼？");
  assert.deepEqual(asked(), ["/reader/multilingual/purrsist-model.json"]);
  assert.equal(await offer(page).count(), 0);
});

test("the multilingual model finds a Chinese note by an English question, offline too, until it is put away", async (t) => {
  let release;
  const held = new Promise((resolve) => (release = resolve));
  const { url, server, folder } = await hostBoth(t, reader.files, held);
  const page = await reader.open(t, { url: `${url}#/memory`, offline: true });
  await storageSays(page, "Search by meaning", /^Ready/);
  await link(page, "Library").click();
  await choose(page.getByLabel("Book file"), "潮.txt", "潮水漫过滩涂，搁浅了一上午的小船又站了起来。");
  const megabytes = readdirSync(folder).reduce((sum, name) => sum + statSync(join(folder, name)).size, 0) / 1e6;
  const [, stated] = /([\d.]+) MB/.exec(await offer(page).innerText());
  assert.ok(Math.abs(stated - megabytes) < 0.2, `${stated} MB for ${megabytes}`);
  assert.deepEqual(await findings(page), []);

  await button(page, "Talk to Quire").click();
  await page.getByRole("tab", { name: "Marks" }).click();
  for (const note of ["下个月之前我得去换护照。", "我家的小狗昨晚把沙发咬坏了。"]) {
    await button(page, "Add a note on this page").click();
    await page.getByLabel("Your note").fill(note);
    await button(page, "Save note").click();
    await page.getByRole("list", { name: "Marks" }).getByText(note).waitFor();
  }

  await button(page, "Get the model").click();
  await offer(page).getByText("Until then I search by words.").waitFor();
  await page.goto(`${url}#/memory`);
  await search(page, "护照");
  await page.getByRole("button", { name: "换护照" }).waitFor();
  const shown = await offer(page).evaluateHandle((strip) => {
    const texts = [];
    new MutationObserver(() => texts.push(strip.textContent)).observe(strip, { characterData: true, subtree: true });
    return texts;
  });
  release();
  await page.getByText("The multilingual model is ready").waitFor();
  assert.match((await shown.jsonValue()).join(), /Downloading, [1-9]\d%.*Taking in the meaning, \d+%/);

  await offlineReady(page);
  await server.close();
  if (has("offline")) await page.context().setOffline(true);
  await page.reload();
  await storageSays(page, "Search by meaning", /^Ready/);
  await search(page, "Which furniture did the dog destroy?");
  const hit = page.getByRole("listitem").filter({ hasText: "小狗" });
  await hit.getByText("Why number 1?").click();
  await hit.getByRole("listitem").getByText("Close in meaning").waitFor();

  await link(page, "Settings").click();
  await button(page, "Go back to the English model").click();
  await page.getByText("Quire uses the English model").waitFor();
  await page.getByText("Ready", { exact: true }).waitFor();
});
