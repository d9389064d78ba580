// The official clients make the same of a legal variant as of its original.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";

import { agentwire } from "./support.mjs";

const { HttpAgent } = await import("@ag-ui/client");
const { default: Anthropic } = await import("@anthropic-ai/sdk");
const { default: OpenAI } = await import("openai");

const SEEDS = 60;
const run = (words, input) => execFileSync(agentwire, words, { input, stdio: "pipe" });
const serving = (body) => async () =>
  new Response(body, { headers: { "content-type": "text/event-stream" } });
const request = { model: "m", max_tokens: 9, messages: [{ role: "user", content: "Go." }] };

// The AG-UI client warns of each unknown key.
console.warn = () => {};

const clients = {
  "ag-ui": async (fetch) => (await new HttpAgent({ url: "http://127.0.0.1/", fetch }).runAgent()).newMessages,
  "openai-chat": async (fetch) => {
    const stream = new OpenAI({ apiKey: "none", fetch }).chat.completions.stream(request);
    return (await stream.finalChatCompletion()).choices;
  },
  anthropic: async (fetch) => {
    const stream = new Anthropic({ apiKey: "none", fetch }).messages.stream(request);
    return (await stream.finalMessage()).content;
  },
};

const call = (toolCallId, ...deltas) => [
  { type: "TOOL_CALL_START", toolCallId, toolCallName: "f", parentMessageId: "m" },
  ...deltas.map((delta) => ({ type: "TOOL_CALL_ARGS", toolCallId, delta })),
  { type: "TOOL_CALL_END", toolCallId },
];
const source = [
  { type: "RUN_STARTED", threadId: "t", runId: "r" },
  { type: "TEXT_MESSAGE_START", messageId: "m", role: "assistant" },
  ...["Two 😀 ", "calls/é."].map((delta) => ({ type: "TEXT_MESSAGE_CONTENT", messageId: "m", delta })),
  { type: "TEXT_MESSAGE_END", messageId: "m" },
  ...call("a", '{"text":"😀', '\\n\\"\\u00e9"}'),
  ...call("b", '{"list":[1,', "2]}"),
  { type: "RUN_FINISHED", threadId: "t", runId: "r" },
]
  .map((event) => `data: ${JSON.stringify(event)}\n\n`)
  .join("");

for (const [dialect, consume] of Object.entries(clients)) {
  test(`${dialect}: the official client takes every legal variant`, async () => {
    const original = run(["convert", "--to", dialect], source);
    const expected = await consume(serving(original));
    assert.match(JSON.stringify(expected), /Two 😀 calls\/é.*list/);
    for (let seed = 1; seed <= SEEDS; seed++) {
      const variant = run(["mutate", "--legal", "--seed", `${seed}`], original);
      assert.deepEqual(await consume(serving(variant)), expected, `seed ${seed}`);
    }
  });
}
