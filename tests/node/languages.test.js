// Keywords in other languages than English, with the default model, which cannot read most of them.
import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { openMemory } from "purrsist";
import { readableScripts } from "../../pkg/dist/model/convert/scripts.js";
import { SCRIPTS } from "../../pkg/dist/model/embedder.js";
import { found, open, realModel, refused } from "../support/memory.js";
import { temporaryFolder } from "../support/setup.js";

// A message, and questions that must find it first among all the others.
const CASES = [
  ["我家的猫叫团子，今年三岁。", "猫", "我的貓叫什麼？", "我养了什么宠物？"],
  ["我現在住在臺南的東區。", "住", "我住在哪里？", "台南"],
  ["每天騎腳踏車去學校，大概二十分鐘。", "我的自行车"],
  ["订单号是ＡＢ－７７３１。", "AB-7731"],
  ["週末は京都でお寺を見ました。", "寺", "京都で何を見ましたか"],
  ["コーヒーより紅茶が好きです。", "ｺｰﾋｰ"],
  ["우리 집에는 고양이가 두 마리 있어요.", "집", "고양이는 몇 마리예요?"],
  ["다음 달에 부산으로 이사해요.", "어디로 이사해요?"],
  ["ฉันชอบกินมะม่วงทุกวัน", "มะม่วง"],
  ["พี่สาวของฉันทำงานที่เชียงใหม่", "พี่สาวทำงานที่ไหน"],
  ["Wir haben im Mai zwei alte Häuser gekauft.", "Haus", "Was wollte ich kaufen?"],
  ["Nous avons déménagé près des chevaux.", "cheval", "Quand est-ce que je demenage ?"],
  ["Me gustan las canciones de mi abuela.", "cancion"],
  ["Ho due gatti e una tartaruga.", "Come si chiama il mio gatto?"],
  ["Eu adoro as viagens de comboio.", "viagem"],
  ["Ik heb twee nieuwe fietsen.", "Waar is mijn fiets?"],
  ["Я работала в небольшой библиотеке.", "библиотека", "Где я работаю?"],
];

let memory;
before(async () => {
  memory = await openMemory({ user: "tester", storage: "memory", embedder: realModel });
  for (const [n, [text]] of CASES.entries()) await memory.add(text, { conversation: `chat-${n}` });
  await memory.idle();
});
after(() => memory.close());

for (const [text, ...questions] of CASES) {
  test(`${questions.join(" and ")} find ${text}`, async () => {
    for (const question of questions) assert.equal((await found(memory, question))[0], text, question);
  });
}

test("a question that the model cannot read finds nothing by the likeness of unknown characters", async () => {
  for (const question of ["鹦鹉", "Какой пароль?", "비밀번호"]) {
    const { results, confidence, pending } = await memory.search(question);
    assert.deepEqual([results, confidence, pending], [[], 0, 0]);
  }
});

test("an embedder is given only what its scripts can read, and once", async (t) => {
  const given = [];
  const embed = async (texts) => texts.map((text) => (given.push(text), [text.length, 1]));
  const options = {
    storage: { path: temporaryFolder() },
    embedder: { id: "x", dimensions: 2, scripts: ["latin"], embed },
  };
  const first = await open(t, options);
  const { ids } = await first.add(["我买了一台 Kindle 来看小说", "Green tea at 茶馆", "Привет всем"]);
  await first.idle();
  assert.deepEqual(given.toSorted(), ["Green tea at", "green", "kindle", "tea"]);

  await first.update(ids[0], { metadata: { seen: true } });
  await first.idle();
  await first.close();
  const second = await open(t, options);
  assert.equal((await second.search("小说")).pending, 0);
  await second.idle();
  assert.equal(given.length, 4);
});

test("the engine and the converter of models put a word in the same script", async (t) => {
  const words = "café γάτα кошка قطة חתול बिल्ली แมว 고양이 ねこ 猫 կատու".split(" ");
  assert.deepEqual(
    words.flatMap((word) => readableScripts([word])),
    SCRIPTS,
  );
  for (const [n, script] of SCRIPTS.entries()) {
    const given = new Set();
    const embed = (texts) => texts.map((text) => (given.add(text), [1]));
    const memory = await open(t, { embedder: { id: "x", dimensions: 1, scripts: [script], embed } });
    await memory.add(words);
    await memory.idle();
    assert.deepEqual(
      words.filter((word) => given.has(word)),
      [words[n]],
    );
  }
});

test("a model whose cosines are all high is as sure as its baseline allows", async (t) => {
  // Any two different texts have a cosine of 0.8.
  const axes = new Map();
  const vector = (text) => {
    if (!axes.has(text)) axes.set(text, axes.size + 1);
    return Array.from({ length: 32 }, (_, n) => (n === 0 ? 2 : Number(n === axes.get(text))));
  };
  const confidence = async (extra) => {
    const crowded = await open(t, {
      embedder: { id: "x", dimensions: 32, embed: async (texts) => texts.map(vector), ...extra },
    });
    await crowded.add("The boiler was serviced");
    await crowded.idle();
    return (await crowded.search("parrot")).confidence;
  };
  assert.ok((await confidence({})) > 0.5);
  assert.ok((await confidence({ baseline: 0.8 })) < 0.5);
});

test("an unknown script is refused, and the known ones are listed", async (t) => {
  const embedder = { id: "x", dimensions: 1, scripts: ["elvish"], embed: async (texts) => texts.map(() => [1]) };
  await refused(async () => (await open(t, { embedder })).idle(), "invalid_argument", /embedder.scripts.*cyrillic/);
});

test("a question that names only a day is sure when something is of that day", async (t) => {
  const diary = await open(t, { timeZone: "UTC" });
  await diary.add(["Painted the fence.", "给阳台装了纱窗。"], { at: "2025-03-04T10:00:00Z" });
  await diary.idle();
  const isSure = async (question) => (await diary.search(question, { now: "2025-06-01" })).confidence > 0.5;
  const asked = [
    "What did I do on 4 March?",
    "我3月4日做了什么？",
    "What did I do on 20 April?",
    "我4月20日做了什么？",
  ];
  assert.deepEqual(await Promise.all(asked.map(isSure)), [true, true, false, false]);
});
