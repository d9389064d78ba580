// `node fuzz_consumer.mjs CLIENT` asks an official client for one streamed reply, in the way that
// its documentation shows, and prints the calls that a program would then run. Any error is exit 1.
const messages = [{ role: "user", content: "Go." }];
const parsed = (call) => ({ name: call.name, arguments: JSON.parse(call.arguments || "{}") });

const clients = {
  async "openai-chat"() {
    const { default: OpenAI } = await import("openai");
    const stream = new OpenAI({ maxRetries: 0 }).chat.completions.stream({ model: "m", messages });
    const [choice] = (await stream.finalChatCompletion()).choices;
    if (!["tool_calls", "stop"].includes(choice.finish_reason)) throw new Error(choice.finish_reason);
    return (choice.message.tool_calls ?? []).map((call) => parsed(call.function));
  },

  async "openai-responses"() {
    const { default: OpenAI } = await import("openai");
    const response = await new OpenAI({ maxRetries: 0 }).responses.stream({ model: "m", input: "Go." }).finalResponse();
    if (response.status !== "completed") throw new Error(response.status);
    return response.output.filter((item) => item.type === "function_call").map(parsed);
  },

  async anthropic() {
    const { default: Anthropic } = await import("@anthropic-ai/sdk");
    const stream = new Anthropic({ maxRetries: 0 }).messages.stream({ model: "m", max_tokens: 99, messages });
    const message = await stream.finalMessage();
    if (message.stop_reason !== "tool_use") throw new Error(message.stop_reason);
    return message.content
      .filter((block) => block.type === "tool_use")
      .map((block) => ({ name: block.name, arguments: block.input }));
  },

  async "ag-ui"() {
    const { HttpAgent } = await import("@ag-ui/client");
    const calls = [];
    await new HttpAgent({ url: process.env.AGENTWIRE_URL }).runAgent(
      {},
      {
        onToolCallEndEvent: ({ toolCallName, toolCallArgs }) =>
          void calls.push({ name: toolCallName, arguments: toolCallArgs }),
        onRunErrorEvent: () => process.exit(1),
      },
    );
    return calls;
  },

  async "ai-sdk"() {
    const { DefaultChatTransport, getToolName, isToolUIPart, readUIMessageStream } = await import("ai");
    const stream = await new DefaultChatTransport({ api: process.env.AGENTWIRE_URL }).sendMessages({
      chatId: "c",
      trigger: "submit-message",
      messages: [{ id: "u", role: "user", parts: [{ type: "text", text: "Go." }] }],
    });
    let last;
    for await (last of readUIMessageStream({ stream, terminateOnError: true }));
    return (last?.parts ?? [])
      .filter((part) => isToolUIPart(part) && part.state === "input-available")
      .map((part) => ({ name: getToolName(part), arguments: part.input }));
  },
};

try {
  for (const call of await clients[process.argv[2]]()) console.log(JSON.stringify(call));
} catch (error) {
  console.error(`refused: ${error.message}`);
  process.exitCode = 1;
}
