// Seeded AG-UI streams: legal ones, with a change or two to their values, order or framing.
const ids = { threadId: "t", runId: "r" };
const event = (type, fields = {}) => ({ type, ...fields });
const parts = [
  { type: "text", text: "x", id: "p", metadata: {} },
  { type: "image", id: "p", source: { type: "data", value: "AA", mimeType: "image/png" } },
  { type: "audio", source: { type: "url", value: "u", mimeType: "audio/wav" }, metadata: 1 },
  { type: "document", source: { type: "file", value: "f", provider: "p" } },
  { type: "binary", mimeType: "image/png", data: "AA", filename: "f" },
];
const toolCall = { id: "a", type: "function", function: { name: "f", arguments: "{}" }, metadata: {} };
const messages = [
  { id: "s", role: "system", content: "x", name: "n", encryptedValue: "e" },
  { id: "u", role: "user", content: parts, metadata: {} },
  { id: "a", role: "assistant", content: "x", toolCalls: [toolCall], subagentRunId: "x" },
  { id: "b", role: "tool", content: "x", toolCallId: "a", error: "e" },
  { id: "a", role: "activity", activityType: "plan", content: {} },
  { id: "b", role: "reasoning", content: "x" },
];
const patch = [
  { op: "add", path: "/a", value: 1 },
  { op: "copy", path: "/b~1", from: "/a" },
  { op: "remove", path: "/a" },
];
const usage = [
  { provider: "p", model: "m", inputTokens: 2, outputTokens: 1, totalTokens: 3, reasoningTokens: 1 },
  { cachedInputTokens: 0, cacheWriteInputTokens: 0 },
];
const input = {
  ...ids,
  parentRunId: "p",
  protocolVersion: "1.0",
  messages,
  state: {},
  forwardedProps: {},
  tools: [{ name: "f", description: "d", parameters: {}, metadata: {} }],
  context: [{ description: "d", value: "v" }],
  resume: [{ interruptId: "i", status: "resolved", payload: 1, metadata: {} }],
};
const interrupt = { id: "i", reason: "r", message: "m", toolCallId: "a", responseSchema: {}, expiresAt: "e" };

const starts = [ids, ids, ids, { ...ids, parentRunId: "p", protocolVersion: "1.0" }, { ...ids, input }];
const endings = [
  [],
  [event("RUN_FINISHED", ids)],
  [event("RUN_FINISHED", { ...ids, result: { reason: "stream_close" }, usage })],
  [event("RUN_FINISHED", { ...ids, outcome: { type: "success", pendingToolCallIds: ["a"] } })],
  [event("RUN_FINISHED", { ...ids, outcome: { type: "interrupt", interrupts: [interrupt] } })],
  [event("RUN_FINISHED", { ...ids, outcome: { type: "cancelled" } }), event("RUN_ERROR", { message: "m" })],
  [event("RUN_ERROR", { message: "m", code: "c", usage })],
];
const triad = (prefix, content, id, opening, delta) => [
  event(`${prefix}_START`, { ...id, ...opening }),
  event(`${prefix}_${content}`, { ...id, delta }),
  event(`${prefix}_${content}`, { ...id, delta: "" }),
  event(`${prefix}_END`, id),
];
const chunks = (type, id, opening) => [
  event(type, { ...id, ...opening, delta: "{" }),
  event(type, { ...id, ...opening }),
  event(type, { delta: "}" }),
];
const passages = [
  (id) => triad("TEXT_MESSAGE", "CONTENT", { messageId: id }, { role: "assistant", name: "n" }, "x"),
  (id) => triad("TOOL_CALL", "ARGS", { toolCallId: id }, { toolCallName: "f", parentMessageId: "a" }, "{}"),
  (id) => triad("REASONING_MESSAGE", "CONTENT", { messageId: id }, { role: "reasoning" }, "x"),
  () => triad("THINKING_TEXT_MESSAGE", "CONTENT", {}, {}, "x"),
  (id) => chunks("TEXT_MESSAGE_CHUNK", { messageId: id }, { role: "assistant" }),
  (id) => chunks("TOOL_CALL_CHUNK", { toolCallId: id }, { toolCallName: "f", parentMessageId: "b" }),
  (id) => chunks("REASONING_MESSAGE_CHUNK", { messageId: id }, {}),
  (id) => [event("REASONING_START", { messageId: id }), event("REASONING_END", { messageId: id })],
  () => [event("THINKING_START", { title: "t" }), event("THINKING_END")],
  (id) => [event("STEP_STARTED", { stepName: id }), event("STEP_FINISHED", { stepName: id })],
  (id) => [event("TOOL_CALL_RESULT", { messageId: id, toolCallId: "a", content: "x", role: "tool" })],
  (id) => [event("TOOL_CALL_RESULT", { messageId: id, toolCallId: "b", content: parts })],
  () => [event("STATE_SNAPSHOT", { snapshot: {} }), event("STATE_DELTA", { delta: patch })],
  () => [event("MESSAGES_SNAPSHOT", { messages })],
  (id) => [
    event("ACTIVITY_SNAPSHOT", { messageId: id, activityType: "plan", content: {}, replace: false }),
    event("ACTIVITY_DELTA", { messageId: id, activityType: "plan", patch }),
  ],
  (id) => [event("REASONING_ENCRYPTED_VALUE", { subtype: "message", entityId: id, encryptedValue: "e" })],
  () => [event("RAW", { event: 1, source: "s" }), event("CUSTOM", { name: "n", value: 1 })],
  () => [
    event("SUBAGENT_STARTED", { subagentRunId: "x", name: "n", description: "d", parentToolCallId: "a" }),
    event("SUBAGENT_STARTED", { subagentRunId: "y", name: "n", parentSubagentRunId: "x" }),
    event("SUBAGENT_ERROR", { subagentRunId: "y", message: "m", code: "c" }),
    event("SUBAGENT_FINISHED", { subagentRunId: "x", result: 1, outcome: { type: "suspended", interruptIds: ["i"] } }),
  ],
];
const values = [null, null, null, "", "a", "b", "x", "other", "/~2", 0, -1, 1.5, 2 ** 53, true, [], {}];
const extraKeys = ["timestamp", "rawEvent", "metadata", "subagentRunId", "role", "name", "id", "extra"];
const strayFrames = [
  "data: [DONE]", "data:", "data", ": ping", "retry: 5", "a log line", "data: 1", "data: []", "data: {}",
  'data: {"type":"OTHER"}', 'data: {"type":"RunFinished"}', 'data: {"type":"RAW"', "data: ping",
  "event: heartbeat", "event: heartbeat\ndata: {}", 'event: ping\ndata: {"type":"ping"}',
  "event: error\ndata: failed", 'error: {"message":"m"}', ' data: {"type":"RAW"}',
];

class Maker {
  constructor(seed) {
    this.state = seed;
  }

  below(bound) {
    this.state = (Math.imul(this.state, 1664525) + 1013904223) >>> 0;
    return Math.floor((this.state / 2 ** 32) * bound);
  }

  pick(list) {
    return list[this.below(list.length)];
  }

  run() {
    const body = [];
    for (let count = 1 + this.below(3); count > 0; count--) {
      const tag = this.pick([{}, {}, {}, { subagentRunId: "x" }, { subagentRunId: "y" }]);
      const passage = this.pick(passages)(this.pick(["a", "b"])).map((each) => ({ ...tag, ...each }));
      body.splice(this.below(3) ? body.length : this.below(body.length), 0, ...passage);
    }
    const run = [event("RUN_STARTED", this.pick(starts)), ...body, ...this.pick(endings)];
    return JSON.parse(JSON.stringify(run));
  }

  changeValue(events) {
    const containers = [];
    const gather = (value) => {
      if (value === null || typeof value !== "object") return;
      containers.push(value);
      Object.values(value).forEach(gather);
    };
    events.forEach(gather);
    const target = this.pick(containers) ?? {};
    const keys = Object.keys(target);
    const key = Array.isArray(target) || this.below(4) ? this.pick(keys) : this.pick(extraKeys);
    if (this.below(5)) target[key] = structuredClone(this.pick(values));
    else delete target[key];
  }

  changeOrder(events) {
    const at = this.below(events.length);
    const taken = this.below(2) ? events.splice(at, 1) : structuredClone(events.slice(at, at + 1));
    if (this.below(3)) events.splice(this.below(events.length + 1), 0, ...taken);
  }

  changeFraming(frames) {
    const at = this.below(frames.length);
    const edit = (from, to) => (frames[at] = frames[at]?.replace(from, to));
    this.pick([
      () => frames.splice(at, 0, `${this.pick(strayFrames)}\n\n`),
      () => frames.splice(at + 1, 0, `${this.pick(strayFrames)}\n\n`),
      () => frames.forEach((frame, index) => (frames[index] = frame.replaceAll("\n", "\r\n"))),
      () => edit("\n\n", this.pick(["\n", "\r\n\n", "\r\n\r\n", "\r\r", "\n \n", "\n\n\n", "\ndata:\n\n"])),
      () => edit("data: ", this.pick(["data:", "data:  ", "event: ag_ui\nid: 1\ndata: ", "event: error\ndata: "])),
      () => edit(',"', ',\ndata: "'),
      () => edit("{", this.pick(['{"timestamp":1.0e3,', '{"type":"RAW",', '{"delta":5,', '{"\\u0074imestamp":"",'])),
      () => edit(/}\n/, this.pick([',"timestamp":1.5,"timestamp":1}\n', ',"type":"RAW"}\n', "}}\n", ",}\n"])),
      () => frames.splice(at, Infinity, frames[at]?.slice(0, this.below(frames[at].length))),
      () => frames.splice(at + 1, 0, '{"type":"RAW"}\n\n'),
      () => frames.unshift("\uFEFF"),
    ])();
  }

  stream() {
    const events = this.below(8) ? this.run() : [...this.run(), ...this.run()];
    for (let count = this.pick([0, 1, 1, 1, 2]); count > 0; count--)
      if (this.below(3)) this.changeValue(events);
      else this.changeOrder(events);
    const frames = events.map((each) => `data: ${JSON.stringify(each)}\n\n`);
    if (!this.below(4)) this.changeFraming(frames);
    return frames.join("");
  }
}

export function variants(seed, count) {
  const maker = new Maker(seed);
  return Array.from({ length: count }, () => maker.stream());
}
