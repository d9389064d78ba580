// The official clients, against the replay server.
import assert from "node:assert/strict";
import { test } from "node:test";

import { sourcePath, withReplay } from "./support.mjs";

const { HttpAgent } = await import("@ag-ui/client");
const { default: OpenAI } = await import("openai");
const { default: Anthropic } = await import("@anthropic-ai/sdk");
const { DefaultChatTransport, readUIMessageStream } = await import("ai");

const recording = sourcePath("tests/data/recordings/version-1.jsonl");
const jsonLines = (records) => records.map((record) => `${JSON.stringify(record)}\n`).join("");

const chunk = (delta, finish_reason = null) => ({
  id: "chat-1",
  object: "chat.completion.chunk",
  created: 1,
  model: "m",
  choices: [{ index: 0, delta, finish_reason }],
});
const call = (fields) => ({ tool_calls: [{ index: 0, ...fields }] });
const chat = jsonLines([
  chunk({ role: "assistant" }),
  chunk(call({ id: "c1", type: "function", function: { name: "weather", arguments: '{"city":' } })),
  chunk(call({ function: { arguments: '"Zürich"}' } })),
  chunk({}, "tool_calls"),
]);

async function runAgent(url) {
  const { newMessages } = await new HttpAgent({ url }).runAgent();
  return newMessages;
}

function complete(baseURL) {
  const client = new OpenAI({ baseURL, apiKey: "none" });
  return client.chat.completions
    .stream({ model: "m", messages: [{ role: "user", content: "Weather?" }] })
    .finalChatCompletion();
}

for (const faults of [[], ["--chunk", "1"], ["--chunk", "random", "--seed", "7"]]) {
  test(`@ag-ui/client completes a recorded run [${faults.join(" ")}]`, async () => {
    const [message] = await withReplay([...faults, recording], undefined, runAgent);
    assert.deepEqual(message.toolCalls[0].function, {
      name: "weather",
      arguments: '{"city":"Zürich"}',
    });
  });

  test(`openai completes a run from JSON lines [${faults.join(" ")}]`, async () => {
    const { choices } = await withReplay([...faults, "-"], chat, complete);
    assert.equal(choices[0].finish_reason, "tool_calls");
    assert.equal(choices[0].message.tool_calls[0].function.arguments, '{"city":"Zürich"}');
  });
}

test("@ag-ui/client completes a run from JSON lines", async () => {
  const run = { threadId: "t", runId: "r" };
  const events = jsonLines([
    { type: "RUN_STARTED", ...run },
    { type: "TEXT_MESSAGE_CHUNK", messageId: "m", role: "assistant", delta: "Hello" },
    { type: "RUN_FINISHED", ...run },
  ]);
  const [message] = await withReplay(["-"], events, runAgent);
  assert.equal(message.content, "Hello");
});

test("openai retries a planned 429, and reports a planned 401", async () => {
  const { choices } = await withReplay(["--fail", "429", "--retry-after", "0", "-"], chat, complete);
  assert.equal(choices[0].finish_reason, "tool_calls");
  await assert.rejects(withReplay(["--fail", "401", "-"], chat, complete), { status: 401 });
});

const openai = (baseURL) => new OpenAI({ baseURL, apiKey: "none" });
const question = { model: "m", max_tokens: 9, messages: [{ role: "user", content: "Hi" }] };
const wholeReplies = [
  [
    (url) => openai(url).chat.completions.create(question),
    { object: "chat.completion", choices: [{ message: { content: "Hi" }, finish_reason: "stop" }] },
  ],
  [
    (url) => openai(url).responses.create({ model: "m", input: "Hi" }),
    { object: "response", status: "completed", output: [], output_text: "" },
  ],
  [
    (baseURL) => new Anthropic({ baseURL, apiKey: "none" }).messages.create(question),
    { type: "message", role: "assistant", content: [], stop_reason: "end_turn" },
  ],
];

for (const [create, reply] of wholeReplies) {
  test(`an official client takes a whole ${reply.object ?? reply.type}`, async () => {
    for (const text of [JSON.stringify(reply), JSON.stringify(reply, null, 2)]) {
      assert.deepEqual(await withReplay(["-"], text, create), reply);
    }
  });
}

test("openai fails on a cut", async () => {
  await assert.rejects(withReplay(["--cut-after-events", "2", "-"], chat, complete), /terminated/);
});

const uiCall = { type: "tool-input-available", toolCallId: "a", toolName: "f", input: { n: 1 } };
const forUseChat = {
  "JSON lines": [{ type: "start" }, uiCall, { type: "finish" }],
  "a script": [{ name: "f", arguments: { n: 1 } }],
};
for (const [name, records] of Object.entries(forUseChat)) {
  test(`ai completes a message from ${name}, under the header of its protocol`, () =>
    withReplay(["-"], jsonLines(records), async (url) => {
      let reply;
      const transport = new DefaultChatTransport({
        api: `${url}/api/chat`,
        fetch: async (...given) => (reply = await fetch(...given)),
      });
      const stream = await transport.sendMessages({ trigger: "submit-message", messages: [] });
      let message;
      for await (message of readUIMessageStream({ stream, terminateOnError: true }));
      assert.deepEqual([message.parts.at(-1).type, message.parts.at(-1).input], ["tool-f", { n: 1 }]);
      assert.equal(reply.headers.get("x-vercel-ai-ui-message-stream"), "v1");
    }));
}
