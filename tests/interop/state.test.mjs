// `agentwire state` gives the messages and the state that the official AG-UI client ends with.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { existsSync, readFileSync, readdirSync } from "node:fs";
import { test } from "node:test";
import { agentwire, sourcePath } from "./support.mjs";

const corpus = sourcePath("../shared/corpus/ag-ui");
if (!existsSync(corpus)) {
  console.log("skipped: needs ../shared/corpus/ag-ui");
  process.exit(77);
}
const { HttpAgent } = await import("@ag-ui/client");
console.warn = console.error = () => {};

const asSse = (lines) => lines.map((line) => `data: ${line}\n\n`).join("");

function withoutInventedIds({ messages, state }, stream) {
  const isInvented = (id) => /^(aw-\d+|[-0-9a-f]{36})$/.test(id) && !stream.includes(id);
  const renamed = messages.map((m) => (isInvented(m.id) ? { ...m, id: "invented" } : m));
  return JSON.parse(JSON.stringify({ messages: renamed, state }));
}

async function compare(stream, name) {
  const headers = { "content-type": "text/event-stream" };
  const agent = new HttpAgent({ url: "", fetch: async () => new Response(stream, { headers }) });
  await agent.runAgent();
  const ours = spawnSync(agentwire, ["state", "--from", "ag-ui"], { input: stream });
  assert.deepEqual(
    { name, ...withoutInventedIds(JSON.parse(ours.stdout), stream) },
    { name, ...withoutInventedIds(agent, stream) },
  );
}

test("the accepted streams of the corpus", async (t) => {
  let count = 0;
  for (const folder of readdirSync(corpus).filter((name) => !name.includes(".")))
    for (const file of readdirSync(`${corpus}/${folder}`)) {
      const path = `${corpus}/${folder}/${file}`;
      const expected = path.replace(/\.(sse|jsonl)$/, ".expected.json");
      if (expected === path || !existsSync(expected)) continue;
      if (!JSON.parse(readFileSync(expected)).accepted) continue;
      const text = readFileSync(path, "utf8");
      await compare(file.endsWith(".sse") ? text : asSse(text.split("\n").filter(Boolean)), file);
      count++;
    }
  t.diagnostic(`${count} streams`);
  assert.ok(count > 50);
});

// Few ids, so that they collide in every way.
function randomRun(seed) {
  const draw = (bound) => (seed = (seed * 48271) % 0x7fffffff) % bound;
  const pick = (...choices) => choices[draw(choices.length)];
  const some = (most, make) => Array.from({ length: draw(most + 1) }, make);
  const metadata = () => (draw(4) ? {} : { metadata: { [pick("a", "b")]: draw(9) } });
  const value = () => pick(1, "é", null, [], [1, [2]], {}, { a: { b: 1 }, "x/y": [0] });
  const path = () => pick("/a", "/a/b", "/l", "/l/0", "/l/1", "/a/x~1y");
  const operation = () => ({
    op: pick("add", "add", "remove", "replace", "test", "unknown"),
    path: path(),
    value: value(),
  });
  const part = () =>
    pick(
      { type: "text", text: "t", extra: 1 },
      { type: "image", source: { type: "url", value: "u" } },
      { type: "binary", mimeType: "audio/wav", data: "AA", filename: "f" },
      { type: "hologram" },
    );
  const call = () => ({
    id: `c${draw(4)}`,
    type: "function",
    function: { name: "f", arguments: "{}" },
  });
  const message = () =>
    pick(
      { id: `m${draw(5)}`, role: "assistant", toolCalls: some(2, call), ...metadata() },
      { id: `u${draw(3)}`, role: "user", content: pick("hi", some(3, part)), extra: 1 },
      { id: `t${draw(5)}`, role: "tool", toolCallId: `c${draw(4)}`, content: "old" },
      { id: `r${draw(2)}`, role: "reasoning", content: "why" },
      { id: `a${draw(2)}`, role: "activity", activityType: "plan", content: { l: [] } },
    );
  const item = (prefix, content, ids, opener, deltas) =>
    draw(2)
      ? [
          { type: `${prefix}_START`, ...ids, ...opener, ...metadata() },
          ...deltas.map((delta) => ({ type: content, ...ids, delta, ...metadata() })),
          { type: `${prefix}_END`, ...ids, ...metadata() },
        ]
      : [
          { type: `${prefix}_CHUNK`, ...ids, ...opener, ...metadata() },
          ...deltas.map((delta) => ({ type: `${prefix}_CHUNK`, delta, ...metadata() })),
          { type: "CUSTOM", name: "closes the chunks", value: 0 },
        ];
  const activity = () => ({ messageId: pick("a0", "a1", "m0"), activityType: pick("plan", "map") });
  const owned = () => ({ "@ag-ui/client": { authoritativeActivityTypes: pick(null, ["map"]) } });
  const makers = [
    () =>
      item("TEXT_MESSAGE", "TEXT_MESSAGE_CONTENT", { messageId: `m${draw(5)}` },
        pick({}, { name: "n" }, { role: "user" }), pick(["a", ""], ["\ud83d", "\ude00"])),
    () =>
      item("REASONING_MESSAGE", "REASONING_MESSAGE_CONTENT", { messageId: `r${draw(2)}` },
        { role: "reasoning" }, ["hm"]),
    () =>
      item("TOOL_CALL", "TOOL_CALL_ARGS", { toolCallId: `c${draw(4)}` },
        { toolCallName: pick("f", "g"), parentMessageId: pick(undefined, "", "m0", "m1", "u0") },
        ['{"n":', `${draw(3)}}`]),
    () => ({
      type: "TOOL_CALL_RESULT",
      messageId: `t${draw(5)}`,
      toolCallId: `c${draw(4)}`,
      content: pick("new", some(2, part).filter(({ type }) => type !== "binary")),
      ...metadata(),
    }),
    () => ({
      type: "MESSAGES_SNAPSHOT",
      // Where a snapshot repeats an id, the client comes to share one object between two places.
      messages: [...new Map(some(8, message).map((m) => [m.id, m])).values()],
      metadata: pick({}, {}, owned()),
    }),
    () => ({ type: "STATE_SNAPSHOT", snapshot: { a: {}, l: [1] } }),
    () => ({ type: "STATE_DELTA", delta: some(3, operation) }),
    () => ({
      type: "ACTIVITY_SNAPSHOT",
      ...activity(),
      content: { l: [draw(9)] },
      replace: !draw(2),
      ...metadata(),
    }),
    () => ({ type: "ACTIVITY_DELTA", ...activity(), patch: some(2, operation), ...metadata() }),
    () => ({
      type: "REASONING_ENCRYPTED_VALUE",
      ...pick({ subtype: "message", entityId: "r0" }, { subtype: "tool-call", entityId: "c0" }),
      encryptedValue: "sealed",
    }),
  ];
  const ids = { threadId: "t", runId: "r" };
  const input = { ...ids, messages: some(4, message), tools: [], context: [] };
  const events = some(25, () => pick(...makers)()).flat();
  return [{ type: "RUN_STARTED", ...ids, input }, ...events, { type: "RUN_FINISHED", ...ids }];
}

test("seeded random runs", async () => {
  for (let seed = 1; seed <= Number(process.env.AGENTWIRE_RUNS ?? 200); seed++) {
    const lines = randomRun(seed * 7919).map((event) => JSON.stringify(event));
    await compare(asSse(lines), `seed ${seed}`);
  }
});
