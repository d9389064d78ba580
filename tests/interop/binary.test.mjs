// The official clients and the binary framings: @ag-ui/client reads our protobuf, and the AWS SDK
// reads what the replay server sends.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readFileSync, readdirSync } from "node:fs";
import { test } from "node:test";

import { agentwire, sourcePath, withReplay } from "./support.mjs";

// With this, and the credentials, region and endpoint below, the SDK looks nothing up.
process.env.AWS_EC2_METADATA_DISABLED = "true";

process.env.SUPPRESS_TRANSFORMATION_WARNINGS = "true";
const { HttpAgent } = await import("@ag-ui/client");
const { EventEncoder } = await import("@ag-ui/encoder");
const { AGUI_MEDIA_TYPE, decode } = await import("@ag-ui/proto");
const aws = await import("@aws-sdk/client-bedrock-runtime");
const { NodeHttpHandler } = await import("@smithy/node-http-handler");

const command = (args, input) => spawnSync(agentwire, args, { input });
const lines = (records) => records.map((record) => `${JSON.stringify(record)}\n`).join("");
const parseLines = (text) => String(text).split("\n").filter(Boolean).map((line) => JSON.parse(line));
const samples = sourcePath("fuzz/seeds/dialects");

async function runAgent(settings) {
  let failure;
  const agent = new HttpAgent({ url: "http://localhost", ...settings });
  await agent.runAgent(undefined, { onRunErrorEvent: ({ event }) => void (failure = event.message) });
  return { messages: agent.messages, state: agent.state, failure };
}
const answering = (body, type) => ({
  fetch: async () => new Response(body, { headers: { "content-type": type } }),
});

// There is a sample of each dialect.
for (const name of readdirSync(samples)) {
  const stream = readFileSync(`${samples}/${name}`);
  const lint = command(["lint"], command(["convert", "--to", "ag-ui"], stream).stdout);
  // Ours of AG-UI itself are copied, with what is wrong or retired in them.
  if (name.startsWith("ag-ui") && lint.status !== 0) continue;
  test(`@ag-ui/client reads ${name} as protobuf, as it does as SSE`, async () => {
    const convert = (framing) => command(["convert", "--to", "ag-ui", "--framing", framing], stream).stdout;
    assert.deepEqual(
      await runAgent(answering(convert("protobuf"), AGUI_MEDIA_TYPE)),
      await runAgent(answering(convert("sse"), "text/event-stream")),
    );
  });
}

const events = readFileSync(sourcePath("fuzz/seeds/protobuf/events.txt"), "utf8")
  .split("\n---\n")
  .map((text) => JSON.parse(text));

test("the official codec and ours read each other's events", () => {
  const encoder = new EventEncoder({ accept: AGUI_MEDIA_TYPE });
  const frames = events.map((event) => encoder.encodeBinary(event));
  const expected = parseLines(lines(frames.map((frame) => decode(frame.subarray(4)))));
  assert.deepEqual(parseLines(command(["convert", "--framing", "jsonl"], Buffer.concat(frames)).stdout), expected);

  const ours = [];
  let rest = command(["convert", "--framing", "protobuf"], lines(events)).stdout;
  for (let end; rest.length; rest = rest.subarray(end))
    ours.push(decode(rest.subarray(4, (end = 4 + rest.readUInt32BE()))));
  assert.deepEqual(parseLines(lines(ours)), expected);
});

const converse = readFileSync(`${samples}/bedrock.jsonl`);

test("@ag-ui/client reads protobuf from the replay server", async () => {
  const stream = command(["convert", "--framing", "protobuf"], converse).stdout;
  const { messages } = await withReplay(["--chunk", "3"], stream, (url) => runAgent({ url }));
  const call = messages.flatMap((message) => message.toolCalls ?? []).at(-1);
  assert.deepEqual(call.function, { name: "f", arguments: '{"a":"one two"}' });
});

// The events that the SDK yields from a server that replays `stream`.
function bedrock(stream, { faults = [], invokes = false } = {}) {
  return withReplay(faults, stream, async (endpoint) => {
    const client = new aws.BedrockRuntimeClient({
      endpoint,
      region: "us-east-1",
      credentials: { accessKeyId: "none", secretAccessKey: "none" },
      requestHandler: new NodeHttpHandler(), // Its own speaks only HTTP/2.
      maxAttempts: 1,
    });
    try {
      const reply = await client.send(
        invokes
          ? new aws.InvokeModelWithResponseStreamCommand({ modelId: "m", body: "{}" })
          : new aws.ConverseStreamCommand({ modelId: "m", messages: [] }),
      );
      const yielded = [];
      for await (const event of reply.stream ?? reply.body) yielded.push(event);
      return yielded;
    } finally {
      client.destroy();
    }
  });
}

const framed = command(["convert", "--framing", "eventstream"], converse).stdout;

test("the AWS SDK reads a replayed ConverseStream, from frames and from its own log", async () => {
  const redacted = { reasoningContent: { redactedContent: new Uint8Array([1, 2, 255]) } };
  const log = `${converse}${lines([{ contentBlockDelta: { contentBlockIndex: 0, delta: redacted } }])}`;
  assert.deepEqual(parseLines(lines(await bedrock(log))), parseLines(log));
  assert.deepEqual(parseLines(lines(await bedrock(framed, { faults: ["--chunk", "random"] }))), parseLines(converse));
});

test("the AWS SDK reads replayed InvokeModel chunks, from frames and from its own log", async () => {
  const convert = (framing) => command(["convert", "--to", "anthropic", "--framing", framing], converse).stdout;
  const chunks = await bedrock(convert("invoke"), { invokes: true });
  assert.deepEqual(chunks.map(({ chunk }) => JSON.parse(Buffer.from(chunk.bytes))), parseLines(convert("jsonl")));
  assert.deepEqual(await bedrock(lines(chunks), { invokes: true }), chunks);
});

test("the AWS SDK takes our legal variants, and throws on our faults of a frame", async () => {
  const input = (yielded) => yielded.map((event) => event.contentBlockDelta?.delta.toolUse?.input ?? "").join("");
  for (const seed of ["1", "2", "3"]) {
    const variant = (...args) => bedrock(command(["mutate", "--seed", seed, ...args], framed).stdout);
    assert.equal(input(await variant("--legal")), input(parseLines(converse)));
    await assert.rejects(variant("--only", "bad-checksum"), /checksum/);
    await assert.rejects(variant("--only", "server-error"), aws.ThrottlingException);
  }
});
