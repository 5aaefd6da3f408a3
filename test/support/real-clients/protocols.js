// The vendors' wire formats: each reads a request into one shape, and turns a reply into server-sent events.

const textsOf = (content) =>
  typeof content === "string"
    ? [content]
    : (content ?? []).flatMap((block) => block.text ?? block.encrypted_content ?? []);
const asInputs = (content) => textsOf(content).map((text) => ({ text }));
const asResult = (callId, content) => ({ callId, result: textsOf(content).join("\n") });
const toolNames = (tools = []) =>
  tools.flatMap((tool) => (tool.tools ? toolNames(tool.tools) : (tool.name ?? tool.type)));

/** An event as Anthropic's and OpenAI's newer formats send it: with its type both before and inside the data. */
const named = ([type, data]) => `event: ${type}\ndata: ${JSON.stringify({ type, ...data })}`;
const unnamed = (data) => `data: ${typeof data === "string" ? data : JSON.stringify(data)}`;

const anthropicMessages = {
  frame: named,
  read: (body, headers) => ({
    client: "claude",
    session: headers["x-claude-code-session-id"],
    instructions: textsOf(body.system).join("\n"),
    offered: toolNames(body.tools),
    schema:
      body.output_config?.format?.schema ?? body.tools?.find(({ name }) => name === "StructuredOutput")?.input_schema,
    inputs: body.messages
      .filter(({ role }) => role !== "assistant")
      .flatMap(({ content }) => [
        ...[content].flat().flatMap((block) => (block.tool_use_id ? asResult(block.tool_use_id, block.content) : [])),
        ...asInputs(content),
      ]),
  }),

  *events({ number, model, text, calls, hang }) {
    const usage = { input_tokens: 1000, output_tokens: 1 };
    yield [
      "message_start",
      { message: { id: `msg_${number}`, type: "message", role: "assistant", model, content: [], usage } },
    ];
    const blocks = calls.map(({ id, name, input }) => [
      { type: "tool_use", id, name, input: {} },
      { type: "input_json_delta", partial_json: JSON.stringify(input) },
    ]);
    if (text)
      blocks.unshift([
        { type: "text", text: "" },
        { type: "text_delta", text },
      ]);
    for (const [index, [block, delta]] of blocks.entries()) {
      yield ["content_block_start", { index, content_block: block }];
      yield ["content_block_delta", { index, delta }];
      if (hang) return;
      yield ["content_block_stop", { index }];
    }
    yield [
      "message_delta",
      { delta: { stop_reason: calls.length > 0 ? "tool_use" : "end_turn" }, usage: { output_tokens: 20 } },
    ];
    yield ["message_stop", {}];
  },
};

const openAiResponses = {
  frame: named,
  read: (body, headers) => ({
    client: "codex",
    session: headers["thread-id"],
    instructions: [
      body.instructions ?? "",
      ...body.input.flatMap((item) => (item.role === "developer" ? textsOf(item.content) : [])),
    ].join("\n"),
    offered: toolNames([body, ...body.input].flatMap(({ tools }) => tools ?? [])),
    schema: body.text?.format?.schema,
    inputs: body.input.flatMap((item) => {
      if (item.type?.endsWith("_output")) return asResult(item.call_id, item.output);
      return item.role === "user" || item.type === "agent_message" ? asInputs(item.content) : [];
    }),
  }),

  *events({ number, text, calls, hang }) {
    const id = `resp_${number}`;
    yield ["response.created", { response: { id } }];
    if (text) {
      const item = {
        type: "message",
        id: `msg_${number}`,
        role: "assistant",
        phase: calls.length > 0 ? "commentary" : "final_answer",
      };
      yield ["response.output_item.added", { item: { ...item, content: [] } }];
      yield ["response.output_text.delta", { delta: text }];
      if (hang) return;
      yield ["response.output_item.done", { item: { ...item, content: [{ type: "output_text", text }] } }];
    }
    for (const { id, name, namespace, input } of calls) {
      const call =
        typeof input === "string"
          ? { type: "custom_tool_call", input }
          : { type: "function_call", arguments: JSON.stringify(input) };
      yield ["response.output_item.done", { item: { ...call, call_id: id, name, namespace } }];
    }
    yield [
      "response.completed",
      { response: { id, usage: { input_tokens: 1000, output_tokens: 20, total_tokens: 1020 } } },
    ];
  },
};

const openAiChat = (client, sessionOf) => ({
  frame: unnamed,
  read: ({ messages, tools = [] }, headers) => ({
    client,
    session: sessionOf(headers, JSON.stringify(messages)),
    instructions: messages.flatMap(({ role, content }) => (role === "system" ? textsOf(content) : [])).join("\n"),
    offered: toolNames(tools.map((tool) => tool.function ?? tool)),
    inputs: messages.flatMap(({ role, content, tool_call_id: callId }) => {
      if (callId) return asResult(callId, content);
      return role === "user" ? asInputs(content) : [];
    }),
  }),

  *events(entry) {
    const { choices, usage, ...head } = this.whole(entry);
    const [{ message, finish_reason }] = choices;
    const chunk = { ...head, object: "chat.completion.chunk" };
    yield { ...chunk, choices: [{ index: 0, delta: message }] };
    if (entry.hang) return;
    yield { ...chunk, choices: [{ index: 0, delta: {}, finish_reason }], usage };
    yield "[DONE]";
  },

  whole({ number, model, text, calls }) {
    const message = { role: "assistant", content: text ?? null };
    for (const [index, { id, name, input }] of calls.entries()) {
      message.tool_calls ??= [];
      message.tool_calls.push({ index, id, type: "function", function: { name, arguments: JSON.stringify(input) } });
    }
    return {
      id: `chatcmpl-${number}`,
      object: "chat.completion",
      created: 0,
      model,
      choices: [{ index: 0, message, finish_reason: calls.length > 0 ? "tool_calls" : "stop" }],
      usage: { prompt_tokens: 1000, completion_tokens: 20, total_tokens: 1020 },
    };
  },
});

const googleContent = {
  frame: unnamed,
  read: ({ contents, systemInstruction, tools = [] }) => ({
    client: "gemini",
    instructions: textsOf(systemInstruction?.parts).join("\n"),
    offered: toolNames(tools.flatMap((tool) => tool.functionDeclarations ?? [])),
    inputs: contents
      .flatMap(({ role, parts }) => (role === "user" ? parts : []))
      .flatMap(({ text, functionResponse: called }) =>
        called ? asResult(called.id, JSON.stringify(called.response)) : asInputs(text),
      ),
  }),

  *events(entry) {
    yield this.whole(entry);
  },

  whole({ text, calls, hang }) {
    const parts = calls.map(({ id, name, input }) => ({ functionCall: { id, name, args: input } }));
    if (text) parts.unshift({ text });
    return {
      candidates: [{ content: { role: "model", parts }, finishReason: hang ? undefined : "STOP" }],
      usageMetadata: { promptTokenCount: 1000, candidatesTokenCount: 20, totalTokenCount: 1020 },
    };
  },
};

const ROUTES = [
  [/^\/v1\/messages$/, anthropicMessages],
  [/^\/v1\/responses$/, openAiResponses],
  [/^\/opencode\/chat\/completions$/, openAiChat("opencode", (headers) => headers["x-session-id"])],
  [
    /^\/copilot\/chat\/completions$/,
    openAiChat("copilot", (_, prompt) => /session-state\/([\w-]{36})/.exec(prompt)?.[1]),
  ],
  [/^\/gemini\/.*generateContent$/i, googleContent],
];

export const protocolAt = (url) => ROUTES.find(([route]) => route.test(url.split("?")[0]))?.[1];
