// Small apps on the official SDKs, which know nothing of the proxy. Each asks for the weather in a
// city, runs the tool that the model calls, and gives the model's answer. All run at once, in a
// shuffled order, and the result is printed as JSON.
//
//     node proxy_apps.mjs QUESTION PYTHON
import { execFile } from "node:child_process";
import { randomInt, randomUUID } from "node:crypto";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";

import { HttpAgent } from "@ag-ui/client";
import Anthropic from "@anthropic-ai/sdk";
import { GoogleGenAI } from "@google/genai";
import { Ollama } from "ollama";
import OpenAI from "openai";

const [question, python] = process.argv.slice(2);
const model = "m";
const name = "weather";
const parameters = { type: "object", properties: { city: { type: "string" } }, required: ["city"] };
const tools = [{ type: "function", function: { name, parameters } }];
const weather = ({ city }) => `rain in ${city}`;

async function chat(content) {
  const client = new OpenAI();
  const messages = [{ role: "user", content }];
  const turn = () => client.chat.completions.stream({ model, messages, tools }).finalMessage();
  const message = await turn();
  const [{ id, function: called }] = message.tool_calls;
  messages.push(message, { role: "tool", tool_call_id: id, content: weather(JSON.parse(called.arguments)) });
  return (await turn()).content;
}

async function responses(content) {
  const client = new OpenAI();
  const input = [{ role: "user", content }];
  const request = { model, input, tools: [{ type: "function", name, parameters }] };
  const { output } = await client.responses.stream(request).finalResponse();
  const [{ call_id, arguments: text }] = output;
  input.push(...output, { type: "function_call_output", call_id, output: weather(JSON.parse(text)) });
  return (await client.responses.stream(request).finalResponse()).output[0].content[0].text;
}

async function anthropic(content) {
  const client = new Anthropic();
  const messages = [{ role: "user", content }];
  const request = { model, max_tokens: 99, messages, tools: [{ name, input_schema: parameters }] };
  const reply = await client.messages.stream(request).finalMessage();
  const [{ id, input }] = reply.content;
  const result = { type: "tool_result", tool_use_id: id, content: weather(input) };
  messages.push({ role: "assistant", content: reply.content }, { role: "user", content: [result] });
  return client.messages.stream(request).finalText();
}

async function gemini(content) {
  const config = { tools: [{ functionDeclarations: [{ name, parametersJsonSchema: parameters }] }] };
  const session = new GoogleGenAI({}).chats.create({ model, config });
  const turn = async (message) => {
    const parts = [];
    for await (const { candidates } of await session.sendMessageStream({ message }))
      parts.push(...(candidates[0].content?.parts ?? []));
    return parts;
  };
  const [{ functionCall }] = await turn(content);
  const parts = await turn({ functionResponse: { name, response: { output: weather(functionCall.args) } } });
  return parts.map(({ text }) => text).join("");
}

async function ollama(content) {
  const client = new Ollama({ host: process.env.OLLAMA_HOST });
  const messages = [{ role: "user", content }];
  const turn = async () => {
    const all = { role: "assistant", content: "", tool_calls: [] };
    for await (const { message } of await client.chat({ model, messages, tools, stream: true })) {
      all.content += message.content;
      all.tool_calls.push(...(message.tool_calls ?? []));
    }
    return all;
  };
  const message = await turn();
  messages.push(message, { role: "tool", content: weather(message.tool_calls[0].function.arguments) });
  return (await turn()).content;
}

async function agUi(content) {
  const agent = new HttpAgent({ url: `${process.env.AGENTWIRE_URL}/agent` });
  const turn = async (message) => {
    agent.addMessage({ id: randomUUID(), ...message });
    return (await agent.runAgent({ tools: [{ name, description: "", parameters }] })).newMessages[0];
  };
  const [{ id, function: called }] = (await turn({ role: "user", content })).toolCalls;
  const result = weather(JSON.parse(called.arguments));
  return (await turn({ role: "tool", toolCallId: id, content: result })).content;
}

async function inPython(content) {
  const app = fileURLToPath(new URL("proxy_app.py", import.meta.url));
  return (await promisify(execFile)(python, ["-B", app, content])).stdout.trim();
}

const apps = Object.entries({
  Oslo: chat,
  Busy: chat,
  Lima: responses,
  Cairo: anthropic,
  Quito: gemini,
  Hanoi: ollama,
  Perth: agUi,
  Turku: inPython,
});
const answers = {};
const running = [];
while (apps.length) {
  const [[city, app]] = apps.splice(randomInt(apps.length), 1);
  const answer = app(`${question} ${city}?`).catch((error) => `failed: ${error.message}`);
  running.push(answer.then((text) => (answers[city] = text)));
}
await Promise.all(running);
console.log(JSON.stringify(answers));
