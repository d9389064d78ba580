// The official clients, reading what convert writes.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readFileSync, readdirSync } from "node:fs";
import { test } from "node:test";

import { agentwire, sourcePath } from "./support.mjs";

const { HttpAgent } = await import("@ag-ui/client");
const { default: OpenAI } = await import("openai");
const { default: Anthropic } = await import("@anthropic-ai/sdk");
const { GoogleGenAI } = await import("@google/genai");
const { Ollama } = await import("ollama");
const { DefaultChatTransport, readUIMessageStream } = await import("ai");

const command = (args, input) => spawnSync(agentwire, args, { input, encoding: "utf8" }).stdout;
const lines = (records) => records.map((record) => `${JSON.stringify(record)}\n`).join("");

// No client reaches the network: each is given a fetch that answers with the stream.
const answering = (body) => ({
  url: "http://localhost",
  baseURL: "http://localhost",
  apiKey: "none",
  maxRetries: 0,
  fetch: async () => new Response(body, { headers: { "content-type": "text/event-stream" } }),
});
const request = { model: "m", max_tokens: 99, messages: [{ role: "user", content: "Hi" }] };

const summary = (messages, key) => ({
  text: messages.map((message) => message.content ?? "").join(""),
  calls: messages
    .flatMap((message) => message[key] ?? [])
    .map((call) => [call.function.name, JSON.parse(call.function.arguments)]),
});

const finalResponse = (stream) =>
  new OpenAI(answering(stream)).responses.stream({ model: "m", input: "Hi" }).finalResponse();

async function geminiChunks(stream) {
  const { fetch, baseURL } = answering(stream);
  const { models } = new GoogleGenAI({ apiKey: "none", httpOptions: { fetch, baseUrl: baseURL } });
  const chunks = [];
  for await (const one of await models.generateContentStream({ model: "m", contents: "Hi" }))
    chunks.push(one);
  return chunks;
}

async function ollamaLines(stream) {
  const { fetch, url } = answering(stream);
  const found = [];
  for await (const line of await new Ollama({ fetch, host: url }).chat({ ...request, stream: true }))
    found.push(line);
  return found;
}

// The transport checks each record's shape, and the reader their order.
async function uiParts(body) {
  const stream = await new DefaultChatTransport(answering(body)).sendMessages({ messages: [] });
  let message;
  for await (message of readUIMessageStream({ stream, terminateOnError: true }));
  return JSON.parse(JSON.stringify(message?.parts ?? []));
}

// Each gives the text and the calls that its client would hand on, or throws.
const clients = {
  async "ag-ui"(stream) {
    let failure;
    const { newMessages } = await new HttpAgent(answering(stream)).runAgent(undefined, {
      onRunErrorEvent: ({ event }) => void (failure = event.message),
    });
    if (failure) throw new Error(failure);
    return summary(newMessages.filter(({ role }) => role === "assistant"), "toolCalls");
  },

  async "openai-chat"(stream) {
    const messages = [];
    for (const response of stream.split(/(?<=data: \[DONE\]\n\n)/)) {
      const reply = new OpenAI(answering(response)).chat.completions.stream(request);
      messages.push((await reply.finalChatCompletion()).choices[0].message);
    }
    return summary(messages, "tool_calls");
  },

  async anthropic(stream) {
    const blocks = [];
    for (const response of stream.split(/(?=event: message_start\n)/)) {
      const reply = new Anthropic(answering(response)).messages.stream(request);
      blocks.push(...(await reply.finalMessage()).content);
    }
    return {
      text: blocks.map((block) => block.text ?? "").join(""),
      calls: blocks.filter(({ type }) => type === "tool_use").map((b) => [b.name, b.input]),
    };
  },

  async "openai-responses"(stream) {
    const found = { text: "", calls: [] };
    for (const part of stream.split(/(?=event: response\.created\n)/)) {
      const response = await finalResponse(part);
      assert.match(response.status, /^(completed|incomplete)$/);
      found.text += response.output_text;
      for (const item of response.output.filter(({ call_id }) => call_id))
        found.calls.push([item.name, item.input ?? JSON.parse(item.arguments)]);
    }
    return found;
  },

  async gemini(stream) {
    const chunks = await geminiChunks(stream);
    assert.ok(chunks.at(-1).candidates[0].finishReason);
    return {
      text: chunks.map((one) => (one.functionCalls ? "" : (one.text ?? ""))).join(""),
      calls: chunks.flatMap((one) => one.functionCalls ?? []).map((call) => [call.name, call.args]),
    };
  },

  async "ai-sdk"(stream) {
    const parts = await uiParts(stream);
    const calls = parts.filter((part) => part.toolCallId);
    for (const call of calls) assert.ok(call.state !== "input-streaming" && !/^The arguments/.test(call.errorText));
    return {
      text: parts.map((part) => (part.type === "text" ? part.text : "")).join(""),
      calls: calls.map((call) => [call.type.slice("tool-".length), call.input]),
    };
  },

  async ollama(stream) {
    const messages = [];
    for (const response of stream.split(/(?<="done":true.*\n)/))
      messages.push(...(await ollamaLines(response)).map((line) => line.message));
    return {
      text: messages.map((message) => message.content).join(""),
      calls: messages
        .flatMap((message) => message.tool_calls ?? [])
        .map((call) => [call.function.name, call.function.arguments]),
    };
  },
};

const session = (...records) =>
  lines([
    { type: "session_start", version: 1 },
    { type: "run_start" },
    ...records,
    { type: "run_end" },
    { type: "session_end", success: true },
  ]);
const turn = (n) => [
  { type: "step_start", step: n },
  { type: "thinking_delta", delta: "Hm." },
  { type: "message", role: "assistant", content: `Turn ${n}.` },
  { type: "tool_call", tool_id: "same", tool_name: "count", input: { n } },
  { type: "tool_result", tool_id: "same", output: "ok", is_error: false },
  { type: "step_end", usage: { input_tokens: 3, output_tokens: 2 } },
];

const chunk = (delta, finish_reason = null) => ({
  id: "chat-1",
  choices: [{ index: 0, delta, finish_reason }],
});
const entry = (index, text, name) =>
  chunk({
    tool_calls: [
      { index, ...(name && { id: name, type: "function" }), function: { name, arguments: text } },
    ],
  });

const sound = {
  "turns that reuse an id": [
    session(...turn(0), ...turn(1)),
    { text: "Turn 0.Turn 1.", calls: [["count", { n: 0 }], ["count", { n: 1 }]] },
  ],
  "interleaved calls, split inside a character": [
    lines([
      chunk({ role: "assistant", content: "Grüß " }),
      entry(0, '{"face":"\ud83d', "f"),
      entry(1, '{"brace":"}', "g"),
      entry(2, "", "h"),
      chunk({ content: "dich" }),
      entry(1, '"}'),
      entry(0, '\ude00"}'),
      chunk({}, "tool_calls"),
    ]),
    { text: "Grüß dich", calls: [["f", { face: "😀" }], ["g", { brace: "}" }], ["h", {}]] },
  ],
  "a call with no id": [
    lines([{ message: { tool_calls: [{ function: { name: "f", arguments: {} } }] }, done: true }]),
    { text: "", calls: [["f", {}]] },
  ],
  "the example": [readFileSync(sourcePath("docs/examples/triage-retry.sse"), "utf8")],
};

const broken = {
  "a call cut by a limit": lines([entry(0, '{"a":1,"b":"x', "f"), chunk({}, "length")]),
  "a call cut before its text": lines([entry(0, "", "f"), chunk({}, "length")]),
  "a malformed call": lines([entry(0, '{"a":1,}', "f"), chunk({}, "tool_calls")]),
  "a call that was never closed": lines([entry(0, '{"a":1}', "f")]),
  "a call that lost a record":
    lines([entry(0, '{"a":1', "f")]) +
    '{"choices":[{"delta"?\n' +
    lines([entry(0, "}"), chunk({}, "tool_calls")]),
  "an error after the end": lines([entry(0, "{}", "f"), chunk({}, "tool_calls"), { error: "no credit" }]),
  "a failed run": lines([chunk({ content: "Hi" }), { error: { message: "no credit" } }]),
};

function asWeReadIt(stream) {
  const calls = command(["calls"], stream).split("\n").filter(Boolean).map((line) => JSON.parse(line));
  return {
    text: command(["text"], stream).replaceAll("\n", ""),
    calls: calls.filter((call) => !call.server && !call.repeat).map((call) => [call.name, call.arguments]),
  };
}

// A stream in the target's own dialect would only be copied, so it goes by way of another.
const detours = {
  "ag-ui": ["RUN_STARTED", "niminal"],
  "openai-chat": ['"choices"', "ag-ui"],
  ollama: ['"done"', "ag-ui"],
};

function convert(target, stream) {
  const [mark, other] = detours[target] ?? [];
  const input = mark && stream.includes(mark) ? convert(other, stream) : stream;
  return command(["convert", "--to", target], input);
}

for (const [target, read] of Object.entries(clients)) {
  for (const [name, [stream, expected]] of Object.entries(sound)) {
    test(`${target} reads ${name}`, async () => {
      assert.deepEqual(await read(convert(target, stream)), expected ?? asWeReadIt(stream));
    });
  }
  for (const [name, stream] of Object.entries(broken)) {
    test(`${target} hands on nothing from ${name}`, async () => {
      const output = convert(target, stream);
      assert.match(output, /^(data: |event: |{)/);
      await assert.rejects(read(output));
    });
  }
}

// There is a sample of each dialect. What a target has no place for must make its client throw.
const samples = sourcePath("fuzz/seeds/dialects");
for (const name of readdirSync(samples)) {
  const stream = readFileSync(`${samples}/${name}`);
  if (spawnSync(agentwire, ["calls"], { input: stream }).status !== 0) continue;
  test(`every client reads the sample ${name}`, async () => {
    const expected = asWeReadIt(stream);
    for (const [target, read] of Object.entries(clients)) {
      if (name.startsWith(target)) continue;
      const done = spawnSync(agentwire, ["convert", "--to", target], { input: stream, encoding: "utf8" });
      if (done.status !== 0) {
        await assert.rejects(read(done.stdout), target);
        continue;
      }
      const { text, calls } = await read(done.stdout);
      assert.deepEqual([target, text.replaceAll("\n", ""), calls], [target, expected.text, expected.calls]);
    }
  });
}

const firstChoice = async (stream) =>
  (await new OpenAI(answering(stream)).chat.completions.stream(request).finalChatCompletion())
    .choices[0];
const contentOf = async (stream) =>
  (await new Anthropic(answering(stream)).messages.stream(request).finalMessage()).content;

const thoughts = [
  { type: "thinking", thinking: "Hm.", signature: "S1" },
  { type: "redacted_thinking", data: "S2" },
];
const reply = (...content) => lines([{ type: "message", id: "m", content, stop_reason: "end_turn" }]);

test("anthropic reads a whole reply of its own as it was", async () => {
  const call = { type: "tool_use", id: "a", name: "f", toolset_name: "crm", input: { n: 1 } };
  const content = [...thoughts, { type: "text", text: "Hi" }, call];
  assert.deepEqual(await contentOf(convert("anthropic", reply(...content))), content);
});

test("openai-chat reads a whole reply of its own, with a call's signature", async () => {
  const call = {
    id: "a",
    type: "function",
    function: { name: "f", arguments: "{}" },
    extra_content: { google: { thought_signature: "S" } },
  };
  const whole = { choices: [{ message: { tool_calls: [call] }, finish_reason: "tool_calls" }] };
  const { message } = await firstChoice(command(["convert", "--to", "openai-chat"], lines([whole])));
  assert.deepEqual(message.tool_calls, [call]);
});

test("openai-chat gets signed reasoning whole", async () => {
  const { message } = await firstChoice(convert("openai-chat", reply(thoughts[0])));
  assert.deepEqual(message.reasoning_details, [
    { type: "reasoning.text", text: "Hm.", signature: "S1", index: 0 },
  ]);
});

test("ag-ui keeps signatures with and without text", async () => {
  const { newMessages } = await new HttpAgent(answering(convert("ag-ui", reply(...thoughts)))).runAgent();
  assert.deepEqual(
    newMessages.map((message) => [message.content, message.encryptedValue]),
    [["Hm.", "S1"], ["", "S2"]],
  );
});

test("anthropic gets a legal id and an object", async () => {
  const call = { index: 0, id: "functions.f:0", function: { name: "f", arguments: "null" } };
  const [block] = await contentOf(convert("anthropic", lines([chunk({ tool_calls: [call] }, "tool_calls")])));
  assert.match(block.id, /^functions_f_0_[0-9a-f]{16}$/);
  assert.deepEqual(block.input, {});
});

const usage = { input_tokens: 5, cache_read_input_tokens: 7, output_tokens: 3 };
const counted = lines([{ type: "message", content: thoughts, stop_reason: "max_tokens", usage }]);

test("openai-responses gets reasoning, counts and a limit", async () => {
  const { output, usage, incomplete_details } = await finalResponse(convert("openai-responses", counted));
  assert.deepEqual(
    output.map((item) => [item.summary.map((part) => part.text), item.encrypted_content]),
    [[["Hm."], "S1"], [[], "S2"]],
  );
  assert.deepEqual(
    [usage.total_tokens, usage.input_tokens_details.cached_tokens, incomplete_details.reason],
    [15, 7, "max_output_tokens"],
  );
});

test("gemini gets reasoning, counts and a limit", async () => {
  const chunks = await geminiChunks(convert("gemini", counted));
  const { candidates, usageMetadata } = chunks.pop();
  assert.deepEqual(
    chunks.flatMap((one) => one.candidates[0].content.parts).map((p) => [p.thought, p.text, p.thoughtSignature]),
    [[true, "Hm.", undefined], [true, "", "S1"], [true, "", "S2"]],
  );
  assert.deepEqual(
    [usageMetadata.totalTokenCount, usageMetadata.cachedContentTokenCount, candidates[0].finishReason],
    [15, 7, "MAX_TOKENS"],
  );
});

test("ollama gets reasoning, counts and a limit", async () => {
  const [first, last] = await ollamaLines(convert("ollama", counted));
  assert.deepEqual(
    [first.message.thinking, last.prompt_eval_count, last.eval_count, last.done_reason],
    ["Hm.", 12, 3, "length"],
  );
});

test("ai-sdk gets steps, results and signatures", async () => {
  const stream = convert("ai-sdk", session(...turn(0), ...turn(1))) + convert("ai-sdk", counted);
  const parts = await uiParts(stream);
  const step = ["step-start", "reasoning", "text", "tool-count"];
  assert.deepEqual(parts.map((part) => part.type), [...step, ...step, "step-start", "reasoning", "reasoning"]);
  assert.deepEqual([parts[7].state, parts[7].input, parts[7].output], ["output-available", { n: 1 }, "ok"]);
  assert.deepEqual(
    parts.slice(-2).map((part) => part.providerMetadata.anthropic),
    [{ signature: "S1" }, { redactedData: "S2" }],
  );
});

const inToolset = reply({ type: "tool_use", id: "a", name: "f", toolset_name: "crm", input: {} });
const noObject = lines([entry(0, "[1]", "f"), chunk({}, "tool_calls")]);
const builtIn = lines([
  { object: "response", status: "completed", output: [{ type: "local_shell_call", call_id: "a", action: {} }] },
]);
const misfits = {
  "ag-ui": inToolset,
  "ai-sdk": inToolset,
  "openai-chat": inToolset,
  "openai-responses": builtIn,
  anthropic: noObject,
  gemini: noObject,
  ollama: noObject,
};
for (const [target, stream] of Object.entries(misfits)) {
  test(`${target} throws where a call is lost`, async () => {
    await assert.rejects(clients[target](convert(target, stream)), /is lost/);
  });
}
