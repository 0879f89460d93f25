// Token budgets in Chinese, Japanese and Korean, checked with GPT-4o's tokenizer.
import assert from "node:assert/strict";
import { test } from "node:test";
import { randomOf, realTokens } from "../support/agent.js";
import { fillerExchanges } from "../support/filler.js";
import { open } from "../support/memory.js";

const conversation = "talk";
const SAMPLES = {
  "simplified Chinese": fillerExchanges("hans").flat(),
  "traditional Chinese": fillerExchanges("hant").flat(),
  "rare and full-width characters": ["饕餮魑魅魍魎，齟齬囹圄𠮷𩸽。", "ＡＢＣ１２３，ｶﾀｶﾅ；ㄅㄆㄇㄈ《》【】。"],
  Japanese: ["昨日は駅前の喫茶店で珈琲を飲みました。", "ヴァイオリンの練習は毎週木曜日です。"],
  Korean: ["어제는 친구와 함께 떡볶이를 먹었습니다.", "다음 주 목요일에 부산으로 이사할 예정이에요."],
};

for (const [script, texts] of Object.entries(SAMPLES)) {
  const line = (n) => `${texts[n % texts.length]}${n}`;
  const exchange = (n) => [{ content: line(2 * n) }, { role: "assistant", content: line(2 * n + 1).repeat(8) }];

  test(`context keeps to its budget in ${script}`, async (t) => {
    const memory = await open(t, { embedder: false });
    await memory.add(Array.from({ length: 60 }, (_, n) => exchange(n)).flat());
    for (const tokens of [150, 400, 1500]) {
      const context = await memory.context(line(0) + line(1), { tokens });
      const real = realTokens({ system: context.text, messages: [] }) - 4;
      assert.ok(context.items.length > 0 && real <= context.tokens && context.tokens <= tokens, `${real} of ${tokens}`);
    }
  });

  test(`full blocks in ${script} leave a window of the default size room for the conversation`, async (t) => {
    const memory = await open(t, { embedder: false });
    for (const { name, limit } of await memory.blocks()) {
      const text = Array.from({ length: 300 }, (_, n) => line(n)).join("\n");
      await memory.editBlock(name, { text: [...text].slice(0, limit).join("") });
    }
    const blocks = await memory.blocks();
    let compactions = 0;
    for (let n = 0; n < 20; n++) {
      const [question, answer] = exchange(n);
      await memory.add(question, { conversation });
      const window = await memory.window(conversation);
      assert.ok(realTokens(window) <= window.tokens && window.tokens <= 8000, `${window.tokens} at turn ${n}`);
      assert.ok(window.messages.some(({ content }) => content === question.content));
      const isWhole = blocks.every(({ lines }) =>
        lines.every(({ text }) => window.system.includes(`> ${text.trim()}`)),
      );
      assert.equal(window.system.includes("Cut short. read_blocks"), !isWhole);
      compactions += window.compacted;
      await memory.add(answer, { conversation });
    }
    t.diagnostic(`${compactions} compactions`);
    assert.ok(compactions > 0 && compactions <= 10, `${compactions} compactions`);
    assert.deepEqual(await memory.blocks(), blocks);
  });
}

test("the estimate is not below the real count for any Han, kana or Hangul", async (t) => {
  const [memory, random] = [await open(t, { embedder: false }), randomOf(3)];
  for (const range of ["一龥", "ぁゔ", "ァヶ", "가힣"]) {
    const [first, last] = [range.codePointAt(0), range.codePointAt(1)];
    const text = String.fromCodePoint(...Array.from({ length: 1000 }, () => first + random(last - first)));
    await memory.add(text, { conversation: range });
    const window = await memory.window(range, { recall: { tokens: 0 } });
    assert.equal(window.messages.at(-1).content, text);
    assert.ok(realTokens(window) <= window.tokens, `${range}: ${realTokens(window)} over ${window.tokens}`);
  }
});

test("a summary can pick the end of a long sentence that is joined by commas", async (t) => {
  const memory = await open(t, { embedder: false });
  const dull = { content: "今天天气不错，没有什么特别的事情。" };
  const long = { content: `${"今天天气不错，".repeat(12)}船屋的门禁密码是7341。` };
  await memory.add([dull, dull, long, ...Array(80).fill(dull)], { conversation });
  assert.match((await memory.window(conversation, { tokens: 2000 })).system, /门禁密码是7341/);
});
