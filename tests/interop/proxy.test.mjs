// Apps on the official SDKs are recorded through the proxy, and then pass with their upstream gone.
import assert from "node:assert/strict";
import { execFile, execFileSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { text } from "node:stream/consumers";
import { after, test } from "node:test";

import { agentwire, sourcePath } from "./support.mjs";

const python = sourcePath(".cache/openai/bin/python");
if (!existsSync(python)) {
  console.log("skipped: Python's openai is missing; tools/dev test installs it");
  process.exit(77);
}

const KEY = "sk-test-4Rt7Yu2Io9Pa5Sd8Fg3Hj";
const CITIES = ["Oslo", "Busy", "Lima", "Cairo", "Quito", "Hanoi", "Perth", "Turku"];
const ANSWERS = Object.fromEntries(CITIES.map((city) => [city, `Expect rain in ${city}.`]));
const DIALECTS = {
  "/v1/chat/completions": "openai-chat",
  "/v1/responses": "openai-responses",
  "/v1/messages": "anthropic",
  "/v1/models/m:streamGenerateContent?alt=sse": "gemini",
  "/api/chat": "ollama",
  "/agent": "ag-ui",
};
const tapes = mkdtempSync(`${tmpdir()}/tapes-`);
after(() => rmSync(tapes, { recursive: true }));

// A model that calls the tool, and then tells its result. Its ids are new each time.
function replyTo(body) {
  const [result] = body.match(/rain in \w+/) ?? [];
  const called = { name: "weather", arguments: JSON.stringify({ city: body.match(/in (\w+)\?/)[1] }) };
  const delta = result
    ? { content: `Expect ${result}.` }
    : { tool_calls: [{ index: 0, id: randomUUID(), type: "function", function: called }] };
  const choice = { index: 0, delta: { role: "assistant", ...delta }, finish_reason: result ? "stop" : "tool_calls" };
  const chunk = { id: randomUUID(), object: "chat.completion.chunk", created: 1, model: "m", choices: [choice] };
  return `data: ${JSON.stringify(chunk)}\n\ndata: [DONE]\n\n`;
}

let wasBusy = false;
const upstream = createServer(async (request, response) => {
  const body = await text(request);
  if (body.includes("Busy") && !wasBusy) {
    wasBusy = true;
    return response.writeHead(429, { "retry-after-ms": "1" }).end(`{"error":{"message":"Slow down, ${KEY}"}}`);
  }
  const dialect = DIALECTS[request.url];
  response.writeHead(200, { "content-type": dialect === "ollama" ? "application/x-ndjson" : "text/event-stream" });
  response.end(execFileSync(agentwire, ["convert", "--to", dialect], { input: replyTo(body) }));
});

// No variable of a provider is inherited.
function runApps(options, question, env) {
  const command = [process.execPath, sourcePath("tests/interop/proxy_apps.mjs"), question, python];
  const words = ["proxy", "--tapes", tapes, ...options, "--", ...command];
  return new Promise((resolve) =>
    execFile(agentwire, words, { env }, (error, stdout, stderr) =>
      resolve({ status: error?.code ?? 0, answers: JSON.parse(stdout || "null"), stderr }),
    ),
  );
}

test("the apps are recorded, without their key", async () => {
  await once(upstream.listen(0, "127.0.0.1").unref(), "listening");
  const options = ["--lint", "--upstream", `http://127.0.0.1:${upstream.address().port}`];
  const keys = { OPENAI_API_KEY: KEY, ANTHROPIC_API_KEY: KEY, GEMINI_API_KEY: KEY };
  const { status, answers, stderr } = await runApps(options, "Weather in", keys);
  upstream.close();
  assert.deepEqual([status, answers], [0, ANSWERS], stderr);
  assert.equal(readdirSync(tapes).length, 2 * CITIES.length + 1);
  for (const name of readdirSync(tapes)) assert.ok(!readFileSync(`${tapes}/${name}`).includes(KEY), name);
});

test("they pass in CI, with no upstream and no key", async () => {
  const { status, answers, stderr } = await runApps(["--mode", "replay", "--strict", "--once"], "Weather in", {});
  assert.deepEqual([status, answers], [0, ANSWERS], stderr);
});

test("a changed prompt fails with its pointer, and no SDK retries it", async () => {
  const { status, answers, stderr } = await runApps(["--mode", "replay"], "Forecast in", {});
  assert.equal(status, 1);
  assert.match(stderr, /8 requests found no tape/);
  for (const city of CITIES) {
    const place = { Lima: "/input/0/content", Quito: "/contents/0/parts/0/text" }[city] ?? "/messages/0/content";
    assert.match(answers[city], new RegExp(`in-${city.toLowerCase()}-\\w+\\.jsonl, which differs at ${place}:`));
  }
});
