// agentwire ask, against an agent that is built on the official encoder and validators.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { test } from "node:test";

import { agentwire, sourcePath } from "./support.mjs";

const { EventSchemas, RunAgentInputSchema } = await import("@ag-ui/core/schemas");
const { EventEncoder } = await import("@ag-ui/encoder");

const good = { category: "bug", priority: 2, summary: "Zürich is down 😀" };
const bad = { ...good, priority: 9 };

// A delta is one UTF-16 code unit, so a surrogate pair comes in halves.
const submit = (toolCallId, value) => [
  { type: "TOOL_CALL_START", toolCallId, toolCallName: "submit_result" },
  ...JSON.stringify(value)
    .split("")
    .map((delta) => ({ type: "TOOL_CALL_ARGS", toolCallId, delta })),
  { type: "TOOL_CALL_END", toolCallId },
];
const say = (messageId, delta) => [
  { type: "TEXT_MESSAGE_START", messageId, role: "assistant" },
  { type: "TEXT_MESSAGE_CONTENT", messageId, delta },
  { type: "TEXT_MESSAGE_END", messageId },
];

// Gives each request the next of `runs`. Returns how the command ended, and the requests.
async function ask(...runs) {
  const inputs = [];
  const server = createServer(async (request, response) => {
    const input = await json(request);
    const ids = { threadId: input.threadId, runId: input.runId };
    const encoder = new EventEncoder({ accept: request.headers.accept });
    const events = runs[inputs.push(input) - 1];

    response.setHeader("Content-Type", encoder.getContentType());
    for (const event of [{ type: "RUN_STARTED", ...ids, input }, ...events])
      response.write(encoder.encodeBinary(EventSchemas.parse(event)));
    response.end(encoder.encodeBinary({ type: "RUN_FINISHED", ...ids }));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");

  const words = ["ask", `http://127.0.0.1:${server.address().port}/`, "--tool", "submit_result"];
  words.push("--schema", sourcePath("docs/examples/triage.schema.json"), "--prompt", "Triage it.");
  words.push("--retries", `${runs.length - 1}`);
  const ended = await new Promise((resolve) =>
    execFile(agentwire, words, { env: { no_proxy: "*" } }, (error, stdout) =>
      resolve({ status: error?.code ?? 0, stdout }),
    ),
  );
  server.close();

  assert.equal(inputs.length, runs.length);
  for (const input of inputs) assert.deepEqual(RunAgentInputSchema.parse(input), input);
  return { ...ended, inputs };
}

test("the validator can refuse a request", () => {
  const messages = [{ id: "m", role: "tool", content: "no toolCallId" }];
  assert.ok(!RunAgentInputSchema.safeParse({ threadId: "t", runId: "r", messages }).success);
});

test("a valid call is the answer", async () => {
  const { status, stdout, inputs } = await ask(submit("c1", good));
  assert.deepEqual([status, JSON.parse(stdout)], [0, good]);
  assert.equal(inputs[0].tools[0].parameters.properties.priority.maximum, 4);
});

test("a thread goes on through prose and an invalid call", async () => {
  const first = [
    { type: "STATE_DELTA", delta: [{ op: "add", path: "/seen", value: true }] },
    { type: "ACTIVITY_SNAPSHOT", messageId: "a", activityType: "plan", content: {} },
    ...say("m1", "It is a bug."),
  ];
  const { status, stdout, inputs } = await ask(first, submit("c1", bad), submit("c2", good));
  const { messages, state, threadId } = inputs[2];

  assert.deepEqual([status, JSON.parse(stdout)], [0, good]);
  assert.deepEqual([state, threadId], [{ seen: true }, inputs[0].threadId]);
  assert.deepEqual(
    messages.map((message) => message.role),
    ["user", "assistant", "user", "assistant", "tool"],
  );
  assert.deepEqual(JSON.parse(messages[3].toolCalls[0].function.arguments), bad);
  assert.match(messages[4].content, /\/priority: /);
});

test("an agent that stays wrong gives no answer", async () => {
  const { status, stdout } = await ask(submit("c1", bad), submit("c2", bad));
  assert.deepEqual([status, stdout], [1, ""]);
});
