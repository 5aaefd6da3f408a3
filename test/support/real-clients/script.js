// What the scripted model says.

const WORKER_TASK = "Count the files";
const SKILL_BODY = "Greet the user warmly.";

/**
 * For a prompt that contains the key, the turn's replies, one for each request. A reply has any of `text`, `tools`
 * (each `[kind, argument]`, see tools.js), `hang` (the stream never ends), `status` (an HTTP error) and `only` (a client).
 * With `limit: { seconds, weekly? }`, a usage limit first refuses the session for that long; Claude needs `box.subscribe()`.
 */
const PROMPTS = {
  "What is 2 + 2?": [{ text: "It is 4." }],
  "What is the capital of France?": [{ text: "Paris." }],
  "And the capital of Italy?": [{ text: "Rome." }],
  "And the capital of Spain?": [{ text: "Madrid." }],
  "Inspect the repository": [
    {
      text: "I will look around.",
      tools: [
        ["shell", "echo one"],
        ["shell", "cat README.md"],
        ["shell", "ls missing-file"],
      ],
    },
    { text: "Writing my notes.", tools: [["write", "notes.md"]] },
    { text: "One file is missing; the notes are written." },
  ],
  "Run the failing command": [
    { text: "Trying it.", tools: [["shell", "ls missing-file"]] },
    { text: "The command failed." },
  ],
  "Run the slow command": [
    { text: "Starting it.", tools: [["shell", "sleep 20"]] },
    { text: "The slow command finished." },
  ],
  "Pause briefly": [{ text: "Pausing.", tools: [["shell", "sleep 4"]] }, { text: "The pause is over." }],
  "Run the guarded command": [
    { text: "This needs approval.", tools: [["guarded", "touch guarded.txt"]] },
    { text: "The guarded command ran." },
  ],
  "Write a long story": [{ text: "Once upon a time\n", hang: true }],
  "Trigger an API error": [{ status: 400 }],
  "Delegate to a worker": [
    { text: "Starting a worker.", tools: [["spawn", WORKER_TASK]] },
    { only: "codex", tools: [["wait"]] },
    { text: "The worker has the task." },
  ],
  [WORKER_TASK]: [{ tools: [["shell", "ls"]] }, { text: "Worker: I counted the files." }],
  "<task-notification>": [{ text: "The worker reported back." }],
  // Only Claude Code has a tool for skills. Type `/greet now` in it, or `$greet now` in Codex, to reach the next entry.
  "Use the greet skill": [{ only: "claude", tools: [["skill", "greet"]] }, { text: "Greetings from the skill tool." }],
  [SKILL_BODY]: [{ text: "Greetings from the skill." }],
};

export const BULLETS = ["The scripted model wrote this brief.", "It made a second point.", "It made a third point."];

/** `kind` is `turn` for the conversation, `structured` for a request with a schema, and else names a client's own errand. */
export function chooseReply(request, additions) {
  const { client, schema, inputs, offered } = request;
  if (schema?.properties?.title) return { kind: "title", text: JSON.stringify({ title: "Scripted title" }) };
  if (schema) return { kind: "structured", ...structuredReply(request, additions.structured) };
  if (client === "opencode" && inputs[0]?.text.startsWith("Generate a title")) {
    return { kind: "title", text: "Scripted title" };
  }
  if (client !== "codex" && offered.length === 0) return { kind: "errand", text: "Scripted aside" };

  const prompts = { ...additions.prompts, ...PROMPTS, ...additions.prompts };
  const promptIn = ({ text = "" }) => Object.keys(prompts).find((key) => text.includes(key));
  // The body of a skill that a tool loaded arrives as the user's text, but starts no turn.
  const isLoadedSkill = (index) =>
    promptIn(inputs[index]) === SKILL_BODY && inputs[index - 1]?.result?.includes("greet");
  const start = inputs.findLastIndex((input, index) => promptIn(input) && !isLoadedSkill(index));
  const since = inputs.slice(start + 1);
  if (since.some(({ text = "" }) => /create a detailed summary|CONTEXT CHECKPOINT/i.test(text))) {
    return { kind: "compaction", text: "<summary>The earlier turns, in short.</summary>" };
  }
  if (start < 0) return { kind: "turn", step: 0, last: true, text: "OK." };

  const prompt = promptIn(inputs[start]);
  const steps = prompts[prompt].filter(({ only = client }) => only === client);
  const step = Math.max(0, ...since.map(({ callId = "" }) => Number(/_step(\d+)$/.exec(callId)?.[1] ?? -1) + 1));
  const scripted = steps[step] ?? { text: "Done." };
  // A worker of Gemini's can only end by calling a tool.
  const reply =
    offered.includes("complete_task") && !scripted.tools ? { tools: [["finish", scripted.text]] } : scripted;
  return { kind: "turn", prompt, step, last: step >= steps.length - 1, worker: prompt === WORKER_TASK, ...reply };
}

function structuredReply({ client, inputs }, { json, ...reply } = { json: { bullets: BULLETS } }) {
  if (inputs.some(({ callId }) => callId)) return { text: "Done." };
  if (json === undefined) return reply;
  return client === "codex" ? { text: JSON.stringify(json) } : { tools: [["answer", json]] };
}
