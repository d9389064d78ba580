#!/usr/bin/env node
// A protocol's official JavaScript client, as tests/interop installs it. It validates no arguments.
//
//   official_peer.cjs FORMAT FILE [--repeat N]
//
// Prints one JSON object; "seconds" is the CPU time of the fastest of N passes.
"use strict";
const { readFileSync } = require("node:fs");
const { createRequire } = require("node:module");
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
