// Recall with no LLM. Every case is buried in one memory, among the filler and the other cases.
import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { openMemory } from "purrsist";
import { addFiller } from "../support/filler.js";
import { found, realModel } from "../support/memory.js";

const user = (content) => ({ role: "user", content });
const assistant = (content) => ({ role: "assistant", content });

const MUSIC =
  "Lately I have been going back to the records my older cousins used to put on, mostly soul and a bit of early " +
  "disco, and I am surprised how well the bass lines hold up. Live shows are another matter, because tickets " +
  "cost a fortune and the sound in big halls is muddy. On the tram I mostly stream things, and I put together a " +
  'playlist on Spotify, "Porch Light Hours", with the slower tracks. I would like to branch out into Brazilian ' +
  "and West African bands from the same decade, so could you point me to a few albums that are easy to get into?";
const MOVE_PLAYED = "31. Rd1 Nf4+";
const MOVE_ANSWERED = "32. Kh1";
const RESTAURANTS =
  "For Lisbon, three good tables: Taberna da Gaivota for petiscos, O Velho Farol for grilled sardines, and " +
  "Casa Almendra if you want a quiet dinner with a view of the river.";

// Each token has a look-alike stored beside it, which a careless tokenizer would confuse with it.
const TOKENS = {
  "ORD-73104-KX": "The replacement hinge was shipped under order ORD-73104-KX.",
  "ORD-73140-KX": "The replacement handle was shipped under order ORD-73140-KX.",
  "billing.desk@example.org": "Send the signed form to billing.desk@example.org please.",
  "desk.billing@example.com": "Send the signed form to desk.billing@example.com please.",
  "v3.12.7": "The crash went away once we pinned the driver at v3.12.7 on every host.",
  "v3.7.12": "The crash came back once we pinned the driver at v3.7.12 on every host.",
  "C++": "The rendering layer at work is written in C++ and builds slowly.",
  "C#": "The billing layer at work is written in C# and builds slowly.",
};

let memory;

before(async () => {
  memory = await openMemory({ user: "recall", storage: "memory", embedder: realModel, timeZone: "UTC" });
  await addFiller(memory);
  await memory.add([user(MUSIC), assistant("Start with the samba-soul and highlife of the mid seventies.")], {
    conversation: "records",
    at: "2025-03-09T18:00:00Z",
  });
  const moves = [
    "29. Qe2 Rac8",
    "30. h3",
    "30... Qg5",
    "31. Rd1",
    MOVE_PLAYED,
    MOVE_ANSWERED,
    "32... Nxe2",
    "33. Rxd8+",
  ];
  await memory.add(
    moves.map((move, n) => (n % 2 === 0 ? user(move) : assistant(move))),
    { conversation: "board", at: "2025-05-17T20:00:00Z" },
  );
  await memory.add([user("I have a long weekend coming up. Where should I eat?"), assistant(RESTAURANTS)], {
    conversation: "weekend",
    at: "2025-07-02T12:00:00Z",
  });
  for (const [n, text] of [...Object.values(TOKENS), "The firmware is plain C and builds quickly."].entries()) {
    await memory.add(text, { conversation: `token-${n}`, at: "2025-08-01T08:00:00Z" });
  }
  await memory.idle();
});

after(() => memory.close());

test("a name dropped in the middle of a long message is found first", async () => {
  assert.equal((await found(memory, "What did I name my playlist?"))[0], MUSIC);
});

test("the reply to a move is recalled although nobody named the game", async () => {
  const question = `When we played chess, what followed ${MOVE_PLAYED}?`;
  const top = await found(memory, question, { limit: 3 });
  assert.ok(top.includes(MOVE_ANSWERED), top.join(" / "));
  const { text } = await memory.context(question);
  assert.ok(text.includes(MOVE_ANSWERED), text);
});

test("what the assistant said is recalled like what the user said", async () => {
  const [first] = (await memory.search("Which spots in Lisbon did you suggest?")).results;
  assert.deepEqual([first.role, first.text], ["assistant", RESTAURANTS]);
});

for (const [token, text] of Object.entries(TOKENS)) {
  test(`the exact token ${token} finds its own message first`, async () => {
    assert.equal((await found(memory, token))[0], text);
  });
}

test("confidence is above one half when the answer is stored, and below when it is not", async () => {
  const stored = await memory.search("What did I name my playlist?");
  const absent = await memory.search("What is my tortoise called?");
  assert.ok(stored.confidence > 0.5 && stored.confidence <= 1, `stored: ${stored.confidence}`);
  assert.ok(absent.confidence < 0.5 && absent.confidence >= 0, `absent: ${absent.confidence}`);
});

test("results come best first, and a smaller limit gives the head of a larger one", async () => {
  const options = { now: "2026-01-01T00:00:00Z" };
  const { results } = await memory.search("trouble with the garden", { ...options, limit: 20 });
  const scores = results.map((result) => result.score);
  assert.deepEqual(
    scores,
    scores.toSorted((a, b) => b - a),
  );
  assert.deepEqual(
    (await memory.search("trouble with the garden", { ...options, limit: 3 })).results,
    results.slice(0, 3),
  );
});

test("context dates what it quotes and keeps to its budget", async () => {
  const question = "Which spots in Lisbon did you suggest?";
  const small = await memory.context(question, { tokens: 200 });
  const large = await memory.context(question, { tokens: 1500 });
  assert.ok(small.tokens > 0 && small.tokens <= 200, `${small.tokens} tokens`);
  assert.ok(large.tokens >= small.tokens && large.tokens <= 1500, `${large.tokens} tokens`);
  assert.ok(small.text.includes("O Velho Farol"), small.text);
  assert.match(small.text, /2025-07-02|2 Jul\w* 2025/);
  assert.ok(small.items.some((item) => item.text === RESTAURANTS));
});
