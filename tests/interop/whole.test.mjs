// convert --whole, against the final message of the official SDKs on real streams.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { existsSync, readFileSync, readdirSync } from "node:fs";
import { test } from "node:test";

import { agentwire, sourcePath } from "./support.mjs";

const shared = sourcePath("../shared");
if (!existsSync(`${shared}/traffic`)) {
  console.log("skipped: needs ../shared/traffic");
  process.exit(77);
}
const { default: OpenAI } = await import("openai");
const { default: Anthropic } = await import("@anthropic-ai/sdk");

// No client reaches the network: each is given a fetch that answers with the stream.
const answering = (body) => ({
  baseURL: "http://localhost",
  apiKey: "none",
  maxRetries: 0,
  logLevel: "off",
  fetch: async () => new Response(body, { headers: { "content-type": "text/event-stream" } }),
});
const request = { model: "m", max_tokens: 99, messages: [] };
const clients = {
  anthropic: (body) => new Anthropic(answering(body)).beta.messages.stream(request).finalMessage(),
  "openai-chat": (body) =>
    new OpenAI(answering(body)).chat.completions.stream(request).finalChatCompletion(),
  "openai-responses": (body) =>
    new OpenAI(answering(body)).responses.stream({ model: "m", input: "" }).finalResponse(),
};

// Each is a pointer, with * for an index, and the two values. Null is as good as absent.
function* differences(ours, theirs, pointer = "") {
  if (ours && theirs && typeof ours === "object" && typeof theirs === "object") {
    for (const key of new Set([...Object.keys(ours), ...Object.keys(theirs)]))
      yield* differences(ours[key], theirs[key], `${pointer}/${Array.isArray(ours) ? "*" : key}`);
  } else if ((ours ?? null) !== (theirs ?? null)) {
    yield [pointer, ours, theirs];
  }
}

// What the SDKs add, or get wrong.
const known = [
  (pointer) => pointer === "/output_text",
  // Of the members that it does not know, OpenAI's keeps only the last fragment.
  (pointer) => /^\/choices\/\*\/((message|logprobs)\/reasoning|text$)/.test(pointer),
  (pointer, _, theirs) => pointer.endsWith("/native_finish_reason") && theirs === null,
  // It also loses every item if the last event does not list them again.
  (pointer, _, __, reply) => pointer === "/output/*" && !reply.output.length,
];

for (const [dialect, client] of Object.entries(clients)) {
  test(`a whole reply of ${dialect} is the SDK's`, async () => {
    const found = [];
    let compared = 0;
    for (const folder of [`traffic/${dialect}`, `corpus/${dialect}`]) {
      for (const name of readdirSync(`${shared}/${folder}`).filter((one) => one.endsWith(".sse"))) {
        const input = readFileSync(`${shared}/${folder}/${name}`);
        const done = spawnSync(agentwire, ["convert", "--whole"], { input, encoding: "utf8" });
        const theirs = await client(input).then((reply) => JSON.parse(JSON.stringify(reply)), () => null);
        if (folder.startsWith("traffic")) assert.equal(done.status, 0, `${name}: ${done.stderr}`);
        if (!theirs) continue; // The SDKs refuse some habits of other servers.
        compared++;
        const ours = JSON.parse(done.stdout.trimEnd().split("\n").at(-1));
        for (const one of differences(ours, theirs))
          if (!known.some((excuses) => excuses(...one, theirs)))
            found.push(`${name} ${one[0]}: ${JSON.stringify(one.slice(1)).slice(0, 200)}`);
      }
    }
    assert.deepEqual(found, []);
    assert.ok(compared >= 120, `only ${compared} were compared`);
  });
}
