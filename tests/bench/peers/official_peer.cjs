#!/usr/bin/env node
// A protocol's official JavaScript client, as tests/interop installs it. It validates no arguments.
//
//   official_peer.cjs FORMAT FILE [--repeat N]
//
// Prints one JSON object; "seconds" is the CPU time of the fastest of N passes.
"use strict";
const { readFileSync } = require("node:fs");
const { createRequire } = require("node:module");
const { Readable } = require("node:stream");
const { pathToFileURL } = require("node:url");
const { readArguments } = require("./harness.cjs");

const interop = createRequire(`${__dirname}/../../interop/`);
const load = (name) => import(pathToFileURL(interop.resolve(name)));

// The responses in `input`, each of which ends with `end`.
function* responses(input, end) {
  for (let start = 0, stop; start < input.length; start = stop) {
    stop = input.indexOf(end, start) + end.length;
    yield input.subarray(start, stop);
  }
}

// The input in reads of the size of a TLS record.
function* reads(input) {
  for (let start = 0; start < input.length; start += 16384) yield input.subarray(start, start + 16384);
}

// Each loads its client, and gives a function that counts the calls in an input. No client reaches
// the network: it is handed the bytes.
const CLIENTS = {
  async "ai-sdk"() {
    const { DefaultChatTransport, readUIMessageStream } = await load("ai");
    return async (input) => {
      let calls = 0;
      for (const body of responses(input, "data: [DONE]\n\n")) {
        const transport = new DefaultChatTransport({ fetch: async () => new Response(body) });
        const stream = await transport.sendMessages({ messages: [] });
        let message;
        for await (message of readUIMessageStream({ stream, terminateOnError: true }));
        calls += message.parts.filter((part) => part.state === "output-available").length;
      }
      return calls;
    };
  },

  // It yields events, and joins no deltas.
  async bedrock() {
    process.env.AWS_EC2_METADATA_DISABLED = "true";
    const { BedrockRuntimeClient, ConverseStreamCommand } = interop("@aws-sdk/client-bedrock-runtime");
    return async (input) => {
      const response = { statusCode: 200, headers: {}, body: Readable.from(reads(input)) };
      const client = new BedrockRuntimeClient({
        endpoint: "http://127.0.0.1",
        region: "us-east-1",
        credentials: { accessKeyId: "none", secretAccessKey: "none" },
        requestHandler: { handle: async () => ({ response }) },
      });
      const { stream } = await client.send(new ConverseStreamCommand({ modelId: "m", messages: [] }));
      let calls = 0;
      for await (const event of stream) calls += "contentBlockStart" in event;
      return calls;
    };
  },

  // Only the decoded events, without the checks and the messages that runAgent() adds.
  async protobuf() {
    const { HttpAgent } = interop("@ag-ui/client");
    const headers = { "content-type": "application/vnd.ag-ui.event+proto" };
    const request = { threadId: "t", runId: "r", messages: [], tools: [], context: [] };
    return (input) =>
      new Promise((resolve, error) => {
        const fetch = async () => new Response(Readable.toWeb(Readable.from(reads(input))), { headers });
        let calls = 0;
        new HttpAgent({ url: "http://127.0.0.1", fetch }).run(request).subscribe({
          next: (event) => void (calls += event.type === "TOOL_CALL_END"),
          complete: () => resolve(calls),
          error,
        });
      });
  },

  async cohere() {
    const { CohereClientV2 } = interop("cohere-ai");
    return async (input) => {
      let calls = 0;
      let body;
      const client = new CohereClientV2({
        token: "none",
        environment: "http://127.0.0.1",
        fetch: async () => new Response(body, { headers: { "content-type": "text/event-stream" } }),
      });
      // It joins no deltas, and so does less than agentwire.
      for (body of responses(input, "data: [DONE]\n\n"))
        for await (const event of await client.chatStream({ model: "m", messages: [] }))
          calls += event.type === "tool-call-end";
      return calls;
    };
  },
};

async function main() {
  const { operands, repeat } = readArguments("official_peer.cjs FORMAT FILE");
  const [format, file] = operands;
  const countCalls = await CLIENTS[format]();
  const input = readFileSync(file);
  const report = { calls: 0, seconds: Infinity };
  for (let i = 0; i < repeat; i++) {
    const before = process.cpuUsage();
    report.calls = await countCalls(input);
    const { user, system } = process.cpuUsage(before);
    report.seconds = Math.min(report.seconds, (user + system) / 1e6);
  }
  console.log(JSON.stringify(report));
}

main();
