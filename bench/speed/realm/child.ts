// A contender in a Node process of its own, which calls its exports as the parent asks.

const contender = import(process.argv[2]!);

process.on("disconnect", () => process.exit());
process.on("message", async ({ method, args }: { method: string; args: unknown[] }) => {
  try {
    process.send!({ result: await (await contender)[method](...args) });
  } catch (error) {
    process.send!({ error: error instanceof Error ? error.stack : String(error) });
  }
});
