// The real MCP client against `purrsist mcp`.
import assert from "node:assert/strict";
import { test } from "node:test";
import { mcpStdioClient } from "../clients/index.js";
import { CLI, workplace } from "../support/cli.js";
import { listed } from "../support/memory.js";

for (const [era, mode] of Object.entries({ legacy: "legacy", modern: { pin: "2026-07-28" } })) {
  test(`a client of the ${era} protocol shares a memory with an app`, async (t) => {
    const here = workplace();
    const args = [CLI, "mcp", "--storage", "~/.purrsist", "--scope", "desk"];
    const server = { command: process.execPath, args, env: { ...here.env, HOME: here.folder }, stderr: "ignore" };
    const client = await mcpStdioClient(server, { versionNegotiation: { mode } });
    t.after(() => client.close());
    assert.equal(client.getProtocolEra(), era);
    const { tools } = await client.listTools();
    assert.equal(tools.length, 7);
    const destructive = tools.filter(({ annotations }) => annotations.destructiveHint).map(({ name }) => name);
    assert.deepEqual(destructive, ["retire", "edit_block"]);

    await client.callTool({ name: "remember", arguments: { text: "The user is allergic to shellfish" } });
    assert.deepEqual(await here.app(listed), []);
    const inScope = await here.app((memory) => listed(memory, { scope: "desk" }));
    assert.deepEqual(inScope, ["The user is allergic to shellfish"]);

    await here.app((memory) => memory.add("My locker is number 4417."));
    const { content } = await client.callTool({ name: "recall", arguments: { query: "locker number" } });
    assert.match(content[0].text, /4417/);
    assert.equal((await client.callTool({ name: "retire", arguments: { id: "nothing" } })).isError, true);
  });
}

test("it writes only the protocol, outlives a bad line, and ends when stdin closes", async () => {
  const { child, ended } = workplace().start(["mcp"]);
  const params = { protocolVersion: "2025-06-18", capabilities: {}, clientInfo: { name: "test", version: "1" } };
  child.stdin.write(`not JSON\n${JSON.stringify({ jsonrpc: "2.0", id: 1, method: "initialize", params })}\n`);
  child.stdout.once("readable", () => child.stdin.end());
  const { status, stdout } = await ended;
  assert.equal(status, 0);
  assert.equal(JSON.parse(stdout).result.serverInfo.name, "purrsist");
});
