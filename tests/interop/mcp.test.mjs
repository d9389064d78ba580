// Sessions between the official MCP client and a small server, read from what passed between them.
// With the argument "serve", this file is that server, on stdio.
import { agentwire } from "./support.mjs";
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { test } from "node:test";
import { fileURLToPath } from "node:url";

const sdk = (path) => import(`@modelcontextprotocol/sdk/${path}.js`);
const types = await sdk("types");
const { Client } = await sdk("client/index");
const { Server } = await sdk("server/index");

const numbers = (...names) => ({
  type: "object",
  required: names,
  properties: Object.fromEntries(names.map((name) => [name, { type: "number" }])),
});
const tool = (name) => ({ name, inputSchema: numbers("a", "b"), outputSchema: numbers("sum") });

// It checks nothing itself. Its tools come on two pages, and each call asks the client back.
function makeServer() {
  const server = new Server({ name: "sums", version: "1" }, { capabilities: { tools: {} } });
  server.setRequestHandler(types.ListToolsRequestSchema, ({ params }) =>
    params?.cursor ? { tools: [tool("add")] } : { tools: [tool("other")], nextCursor: "2" },
  );
  server.setRequestHandler(types.CallToolRequestSchema, async ({ params }, extra) => {
    if (params.name !== "add") throw new Error("no such tool");
    for (let i = 0; i < 2; i++) await extra.sendRequest({ method: "ping" }, types.EmptyResultSchema);
    const sum = params.arguments.a + params.arguments.b;
    return { content: [{ type: "text", text: `${sum}` }], structuredContent: { sum } };
  });
  return server;
}

async function converse(transport) {
  const client = new Client({ name: "test", version: "1" });
  await client.connect(transport);
  await client.listTools({ cursor: (await client.listTools()).nextCursor });
  const add = (a, b) => client.callTool({ name: "add", arguments: { a, b } });
  await add(1, 2);
  await add(3, 4);
  await assert.rejects(add("5", 6), /output schema/);
  await assert.rejects(client.callTool({ name: "subtract" }), /no such tool/);
  await client.close();
}

function linesOf(log, ...words) {
  const { stdout } = spawnSync(agentwire, words, { input: log, encoding: "utf8" });
  return stdout.split("\n").filter(Boolean).map((line) => JSON.parse(line));
}

const rulesOf = (log, severity) =>
  linesOf(log, "lint", "--format=json")
    .filter((finding) => finding.severity === severity)
    .map((finding) => finding.rule);

function assertBothSides(log) {
  assert.deepEqual(
    linesOf(log, "calls").map((call) => [call.name, call.status, call.output, call.is_error]),
    [
      ["add", "valid", "3", false],
      ["add", "valid", "7", false],
      ["add", "invalid", "56", false],
      ["subtract", "unchecked", "no such tool", true],
    ],
  );
  assert.deepEqual(rulesOf(log, "error"), ["call/invalid", "call/invalid-output"]);
}

// Serves on loopback, and returns the bytes that the server wrote, alone and among the client's.
async function overHttp(handle, connect) {
  const log = { both: "", server: "" };
  const http = createServer(async (request, response) => {
    const body = Buffer.concat(await request.toArray()).toString();
    if (body) log.both += `data: ${body}\n\n`;
    const write = response.write.bind(response);
    response.write = (bytes, ...rest) => {
      log.both += Buffer.from(bytes);
      log.server += Buffer.from(bytes);
      return write(bytes, ...rest);
    };
    await handle(request, response, body ? JSON.parse(body) : undefined);
  });
  await once(http.listen(0, "127.0.0.1"), "listening");
  try {
    await converse(connect(new URL(`http://127.0.0.1:${http.address().port}/`)));
  } finally {
    http.close();
    http.closeAllConnections();
  }
  assertBothSides(log.both);
  assert.deepEqual(linesOf(log.server, "calls"), []);
  assert.deepEqual(rulesOf(log.server, "error"), []);
  assert.ok(rulesOf(log.server, "warning").includes("call/no-request"));
}

if (process.argv[2] === "serve") {
  const { StdioServerTransport } = await sdk("server/stdio");
  await makeServer().connect(new StdioServerTransport());
} else {
  test("stdio", async (context) => {
    const { StdioClientTransport } = await sdk("client/stdio");
    const folder = mkdtempSync(`${tmpdir()}/agentwire-`);
    context.after(() => rmSync(folder, { recursive: true }));
    // Each line is logged before it goes on, which tee does not promise.
    const tap = `while IFS= read -r l; do printf '%s\\n' "$l" >>"$2"; printf '%s\\n' "$l"; done`;
    const script = `${tap} | "$0" "$1" serve | ${tap}`;
    const args = ["-c", script, process.execPath, fileURLToPath(import.meta.url), `${folder}/log`];
    await converse(new StdioClientTransport({ command: "sh", args }));
    assertBothSides(readFileSync(`${folder}/log`));
  });

  test("Streamable HTTP", async () => {
    const { StreamableHTTPClientTransport } = await sdk("client/streamableHttp");
    const { StreamableHTTPServerTransport } = await sdk("server/streamableHttp");
    let count = 0;
    const transport = new StreamableHTTPServerTransport({
      sessionIdGenerator: () => "s",
      eventStore: { storeEvent: async (stream) => `${stream}_${count++}` },
    });
    await makeServer().connect(transport);
    await overHttp(
      (...exchange) => transport.handleRequest(...exchange),
      (url) => new StreamableHTTPClientTransport(url),
    );
  });

  test("HTTP with SSE", async () => {
    const { SSEClientTransport } = await sdk("client/sse");
    const { SSEServerTransport } = await sdk("server/sse");
    let transport;
    await overHttp(
      (request, response, body) =>
        body
          ? transport.handlePostMessage(request, response, body)
          : makeServer().connect((transport = new SSEServerTransport("/messages", response))),
      (url) => new SSEClientTransport(url),
    );
  });
}
