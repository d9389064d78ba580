// The official MCP client, using `agentwire task --mcp`. A replay stands in for Ollama.
import assert from "node:assert/strict";
import { test } from "node:test";

import { agentwire, withReplay } from "./support.mjs";

const { Client } = await import("@modelcontextprotocol/sdk/client/index.js");
const { StdioClientTransport } = await import("@modelcontextprotocol/sdk/client/stdio.js");

const reply = { message: { role: "assistant", content: '{"mood":"sad"}' }, done: true, eval_count: 3 };

const withClient = (use) =>
  withReplay(["-"], `${JSON.stringify(reply)}\n`, async (url) => {
    const args = ["task", "--mcp", "--model", "m", "--url", url];
    const client = new Client({ name: "test", version: "1" });
    const faults = [];
    client.onerror = (error) => faults.push(error);
    await client.connect(new StdioClientTransport({ command: agentwire, args }));
    try {
      await use(client);
    } finally {
      await client.close();
    }
    assert.deepEqual(faults, []);
  });

async function call(client, given, options) {
  const done = await client.callTool({ name: "local_task", arguments: given }, undefined, options);
  return { isError: done.isError, ...JSON.parse(done.content[0].text) };
}

test("it lists local_task", () =>
  withClient(async (client) => {
    assert.equal(client.getServerVersion().name, "agentwire");
    assert.deepEqual(await client.ping(), {});
    const { tools } = await client.listTools();
    assert.deepEqual(
      tools.map((tool) => [tool.name, Object.keys(tool.inputSchema.properties)]),
      [["local_task", ["kind", "instruction", "text", "files", "jsonSchema"]]],
    );
  }));

test("it calls local_task", () =>
  withClient(async (client) => {
    const job = { kind: "classify", instruction: "How do they feel?", text: "It is late." };
    const done = await call(client, { ...job, jsonSchema: { required: ["mood"] } });
    assert.deepEqual([done.isError, done.result, done.outputTokens], [undefined, { mood: "sad" }, 3]);
    const failed = await call(client, { ...job, jsonSchema: { required: ["n"] } });
    assert.deepEqual([failed.isError, failed.error], [true, "schema_violation"]);
    assert.equal((await call(client, { ...job, kind: "guess" })).error, "invalid_argument");
    await assert.rejects(client.callTool({ name: "other" }), { code: -32602 });
  }));
