import { describe, expect, test } from "vitest";
import { findWorker } from "../../src/sessions/store.ts";
import { EXPECTED, RECORDED, readSession, sessionsIn, storedMessages, storedOutput } from "../support/sessions.js";

const refs = sessionsIn(RECORDED);
const read = (id) => readSession(refs.find((ref) => ref.id === id));
const scenario = (tool, name) => EXPECTED.find((s) => s.tool === tool && s.scenario === name);

describe.each(EXPECTED)("$tool $version, $scenario", (expected) => {
  const { facts, live, rewound, calls, ofKind } = read(expected.id);

  test("has the messages that were typed and sent", () => {
    expect(live).toEqual(storedMessages(expected).map(({ text }) => text));
    expect(rewound).toEqual(expected.rewoundMessages.map(({ text }) => text));
  });

  test("has its title, place and token counts", () => {
    expect(facts).toMatchObject({ cwd: expected.cwd, contextTokens: expected.lastContextTokens, skippedLines: 0 });
    expect([facts.title ?? null, facts.branch ?? null]).toEqual([expected.title, expected.branch]);
    expect(facts.outputTokens).toBe(storedOutput(expected) ?? facts.outputTokens);
    expect(ofKind("usage").reduce((sum, { outputTokens }) => sum + outputTokens, 0)).toBe(facts.outputTokens);
  });

  test("has each tool call once, with its outcome", () => {
    const brief = ({ id, name, outcome }) => ({ id, name, outcome });
    expect(calls.map(brief)).toEqual(expected.toolCalls.map(brief));
  });

  test("knows whether its last turn ended", () => {
    expect(facts.turnOpen).toBe(expected.endState.startsWith("killed"));
  });
});

test.each(EXPECTED.filter(({ worker }) => worker))("$tool $version leads to its worker", ({ id, worker }) => {
  const parent = read(id);
  const changes = parent.ofKind("worker");
  expect(changes.at(-1).status).toBe("completed");
  const child = readSession(findWorker(parent.ref, changes[0].id));
  expect(child.live).toEqual(worker.messages.map(({ text }) => text));
  expect(child.facts).toMatchObject({ outputTokens: worker.outputTokens, worker: { parentId: id } });
  expect(child.calls.map(({ command }) => command)).toEqual(["ls"]);
});

test("a Claude Code 1 resume does not count the replies that it copied", () => {
  expect(read(scenario("claude", "resumed-into-new-file-with-worker").id).facts.outputTokens).toBe(116 + 1);
});

test("commands inside Codex's scripts come with their exit codes and files", () => {
  const { calls } = read(scenario("codex", "headless-archived-compressed").id);
  expect(calls.map(({ command, files, exitCode }) => [command ?? files, exitCode])).toEqual([
    ["echo one", 0],
    ["cat README.md", 0],
    ["ls missing-file", 2],
    [["/home/dev/proj/app/codex-notes.md"], undefined],
  ]);
});

test.each([
  ["claude", ["greet", "greet"]],
  ["codex", ["greet"]],
])("%s shows skill activations and the queued prompt", (tool, skills) => {
  const { ofKind } = read(scenario(tool, "worker-skills-image-queue").id);
  expect(ofKind("skill").map(({ name }) => name)).toEqual(skills);
  expect(ofKind("prompt").flatMap(({ queued, text }) => (queued ? text : []))).toEqual([
    "What is the capital of France?",
  ]);
});
