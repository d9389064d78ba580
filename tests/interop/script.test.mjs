// One script, served to each official client in its own dialect, streamed and whole.
import assert from "node:assert/strict";
import { test } from "node:test";

import { withReplay } from "./support.mjs";

const { HttpAgent } = await import("@ag-ui/client");
const { default: OpenAI } = await import("openai");
const { default: Anthropic } = await import("@anthropic-ai/sdk");
const { GoogleGenAI } = await import("@google/genai");
const { Ollama } = await import("ollama");

const script = (...lines) => lines.map((line) => `${JSON.stringify(line)}\n`).join("");
const calls = [
  { name: "weather", arguments: { city: "Tromsø" } },
  { name: "time", arguments: {} },
];
const reply = [{ reasoning: "Hm." }, { text: "Let me " }, { text: "look." }, ...calls];
const refusal = { error: "Slow down", status: 429 };

const question = { model: "m", max_tokens: 9, messages: [{ role: "user", content: "Hi" }] };
const options = (baseURL) => ({ baseURL, apiKey: "none", maxRetries: 0 });
const parsed = ({ name, arguments: text }) => ({ name, arguments: JSON.parse(text) });
const each = (reply, stream) => (stream ? collect(reply) : [reply]);

async function collect(chunks) {
  const all = [];
  for await (const chunk of chunks) all.push(chunk);
  return all;
}

// Each gives the text and the calls of one reply.
const clients = {
  async "openai-chat"(url, stream) {
    const api = new OpenAI(options(`${url}/v1`)).chat.completions;
    const whole = await (stream ? api.stream(question).finalChatCompletion() : api.create(question));
    const { content, tool_calls } = whole.choices[0].message;
    assert.equal(whole.model, "m");
    return [content, tool_calls.map((call) => parsed(call.function))];
  },
  async "openai-responses"(url, stream) {
    const api = new OpenAI(options(`${url}/v1`)).responses;
    const request = { model: "m", input: "Hi" };
    const { output } = await (stream ? api.stream(request).finalResponse() : api.create(request));
    const ofType = (type) => output.filter((item) => item.type === type);
    return [ofType("message")[0].content[0].text, ofType("function_call").map(parsed)];
  },
  async anthropic(url, stream) {
    const api = new Anthropic(options(url)).messages;
    const { content } = await (stream ? api.stream(question).finalMessage() : api.create(question));
    const uses = content.filter((block) => block.type === "tool_use");
    return [
      content.find((block) => block.type === "text").text,
      uses.map(({ name, input }) => ({ name, arguments: input })),
    ];
  },
  async gemini(baseUrl, stream) {
    const { models } = new GoogleGenAI({ apiKey: "none", httpOptions: { baseUrl } });
    const method = stream ? "generateContentStream" : "generateContent";
    const chunks = await each(await models[method]({ model: "m", contents: "Hi" }), stream);
    const parts = chunks.flatMap((chunk) => chunk.candidates[0].content?.parts ?? []);
    return [
      parts.map((part) => (part.thought ? "" : part.text)).join(""),
      chunks.flatMap((c) => c.functionCalls ?? []).map((c) => ({ name: c.name, arguments: c.args })),
    ];
  },
  async ollama(host, stream) {
    const lines = await each(await new Ollama({ host }).chat({ ...question, stream }), stream);
    const made = lines.flatMap((line) => line.message.tool_calls ?? []);
    return [
      lines.map((line) => line.message.content).join(""),
      made.map((call) => ({ name: call.function.name, arguments: call.function.arguments })),
    ];
  },
  async "ag-ui"(url) {
    const { newMessages } = await new HttpAgent({ url: `${url}/api/chat` }).runAgent();
    const said = newMessages.filter((message) => message.role === "assistant");
    return [
      said.map((message) => message.content).join(""),
      said.flatMap((message) => message.toolCalls ?? []).map((call) => parsed(call.function)),
    ];
  },
};

for (const [dialect, ask] of Object.entries(clients)) {
  for (const stream of dialect === "ag-ui" ? [true] : [true, false]) {
    test(`${dialect} gets a 429, then the reply, ${stream ? "streamed" : "whole"}`, async (t) => {
      t.mock.method(console, "error", () => {});
      await withReplay(["--chunk", "random", "-"], script(refusal, ...reply), async (url) => {
        await assert.rejects(ask(url, stream), (error) => {
          assert.equal(error.status ?? error.status_code, 429);
          assert.match(error.message, /Slow down/);
          return true;
        });
        assert.deepEqual(await ask(url, stream), ["Let me look.", calls]);
      });
    });
  }
}

test("an error has each provider's own words", async () => {
  await withReplay(["-"], script(refusal), async (url) => {
    await assert.rejects(clients["openai-chat"](url), { code: "rate_limit_exceeded" });
    await assert.rejects(clients.anthropic(url), (e) => e.error.error.type === "rate_limit_error");
    await assert.rejects(clients.gemini(url), /RESOURCE_EXHAUSTED/);
    await assert.rejects(clients.ollama(url, false), { message: "Slow down" });
  });
});

test("an error after text breaks off the stream", async () => {
  await withReplay(["-"], script({ text: "So" }, { error: "Gone", status: 529 }), async (url) => {
    for (const dialect of ["openai-chat", "anthropic", "ollama"])
      await assert.rejects(clients[dialect](url, true), /Gone/);
    await assert.rejects(clients.anthropic(url, false), { status: 529 });
  });
});

test("a list of models uses up no reply", async () => {
  await withReplay(["--strict", "-"], script(...reply), async (url) => {
    assert.deepEqual((await new OpenAI(options(`${url}/v1`)).models.list()).data, []);
    assert.deepEqual((await new Anthropic(options(url)).models.list()).data, []);
    assert.deepEqual((await new Ollama({ host: url }).list()).models, []);
    assert.deepEqual(await clients.anthropic(url, true), ["Let me look.", calls]);
  });
});
