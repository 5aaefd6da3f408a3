import { describe, expect, it } from "vitest";
import { findWorker } from "../../../src/sessions/store.ts";
import { makeHome } from "../../support/home.js";
import { createSaver } from "../../support/notes.js";
import { toLines } from "../../support/recorded-more.js";
import { readSession, sessionsIn } from "../../support/sessions.js";

const FOLDER = ".copilot/session-state/one";
const row = (type, data) => ({ type, data, timestamp: "2026-03-01T09:00:00.000Z" });
const START = row("session.start", { sessionId: "one", context: { cwd: "/app" } });
const prompt = (content, more) => row("user.message", { content, ...more });
const call = (toolName, input, end) => [
  row("tool.execution_start", { toolCallId: toolName, toolName, arguments: input }),
  row("tool.execution_complete", { toolCallId: toolName, success: true, ...end }),
];

function read(rows, { workspace, file = `${FOLDER}/events.jsonl` } = {}) {
  const home = makeHome();
  home.write(file, toLines([START, ...rows]));
  if (workspace) home.write(`${FOLDER}/workspace.yaml`, workspace);
  return readSession(sessionsIn(home.dir)[0]);
}

describe("a Copilot session", () => {
  it.each([
    ["name: 'It''s: mine'\nuser_named: true\n", "It's: mine"],
    ['\ufeffname: "A \\"b\\""\r\nuser_named: true\r\n', 'A "b"'],
    ["name: >-\n  Folded over\n  two lines\nuser_named: true\n", "Folded over two lines"],
    ["name: Use the ke... (fork)\nuser_named: false\n", undefined],
    ['name: "[Scheduled prompt #1]\\nUse the key"\nuser_named: false\n', undefined],
    ["summary: An older title\n", "An older title"],
    ["name: Use the key\nuser_named: true\n", "Use the key"],
    ["name: Use the key abc...\nuser_named: false\n", undefined],
    ["name: A rewound prompt with the key abc...\nuser_named: false\n", undefined],
    ["name: |-\n  Use the key abcdef\n  now\nuser_named: false\n", undefined],
  ])("with the workspace file %j has the title %j", (workspace, title) => {
    expect(read([prompt("Use the key abcdef\nnow")], { workspace }).facts.title).toBe(title);
  });

  it.each([
    ["cancelled", "denied"],
    ["approved", "interrupted"],
  ])("that is aborted after a request was %s has a call that was %s", (kind, outcome) => {
    const { calls } = read([
      prompt("Go"),
      call("bash", { command: "touch x" })[0],
      row("permission.requested", { permissionRequest: { toolCallId: "bash" } }),
      row("permission.completed", { result: { kind } }),
      row("abort", {}),
    ]);
    expect(calls).toMatchObject([{ outcome }]);
  });

  it("gets its new title in the note after a rename alone", async () => {
    const home = makeHome();
    const saver = createSaver(home);
    home.write(`${FOLDER}/events.jsonl`, toLines([START, prompt("Hello")]));
    await saver.save();
    home.write(`${FOLDER}/workspace.yaml`, "name: Mine\nuser_named: true\n");
    await saver.save();
    expect(saver.note().properties.session).toBe("Mine");
  });

  it("has only the prompts that were typed, and every directory", () => {
    const { live, facts, ofKind } = read([
      prompt("Begin"),
      row("skill.invoked", { name: "pdf", path: "/skills/pdf/SKILL.md", content: "Body" }),
      prompt("Body", { source: "skill-pdf" }),
      prompt("Continue", { isAutopilotContinuation: true }),
      row("session.context_changed", { cwd: "/private" }),
      prompt("Also this", { delivery: "steering" }),
      row("session.task_complete", { summary: "All done." }),
    ]);
    expect(live).toEqual(["Begin", "Also this", "All done."]);
    expect(facts).toMatchObject({ directories: ["/app", "/private"], turnOpen: false });
    expect(ofKind("skill")).toMatchObject([{ name: "pdf", text: "Body" }]);
  });

  it("of an older version has its exit codes, tokens, task list, patches and workers", () => {
    const { ref, live, calls, facts } = read(
      [
        prompt("Begin"),
        ...call("bash", { command: "false" }, { result: { content: "<exited with exit code 1>" } }),
        ...call("update_todo", { todos: "- [x] Look\n- [ ] Mend" }),
        ...call("apply_patch", "*** Begin Patch\n*** Update File: a.js\n*** End Patch"),
        row("subagent.started", { toolCallId: "task-1" }),
        row("assistant.message", { content: "The worker's words", parentToolCallId: "task-1", outputTokens: 5 }),
        row("assistant.message", { content: "Done", outputTokens: 7 }),
      ],
      { file: `${FOLDER}.jsonl` },
    );
    expect([ref.id, live, facts.outputTokens]).toEqual(["one", ["Begin", "Done"], 7]);
    expect(calls).toMatchObject([
      { outcome: "failed", exitCode: 1 },
      { detail: "done “Look”; added “Mend”" },
      { files: ["a.js"] },
    ]);
    expect(readSession(findWorker(ref, "task-1")).live).toEqual(["The worker's words"]);
  });

  it("in the oldest format is named by doctor", async () => {
    const home = makeHome();
    home.write(".copilot/history-session-state/session_1.json", "{}");
    expect((await home.run(["doctor"])).stdout.replace(/\s+/g, " ")).toContain(
      "~/.copilot/history-session-state holds sessions of Copilot CLI before 0.0.342",
    );
  });
});

it("saves each turn once when a backup holds a turn that the session has rewound", async () => {
  const home = makeHome();
  const sources = [".copilot", "backup"].map((dir) => ({ agent: "copilot", dir: home.at(dir) }));
  const { save, note } = createSaver(home, { settings: { sources } });
  const turn = (number) => ({ ...prompt(`Turn ${number}`), timestamp: `2026-03-01T09:0${number}:00.000Z` });
  home.write("backup/session-state/one/events.jsonl", toLines([START, turn(1), turn(2)]));
  for (const numbers of [
    [1, 2],
    [1, 3],
    [1, 3, 4],
    [1, 3, 4, 5],
  ]) {
    home.write(`${FOLDER}/events.jsonl`, toLines([START, ...numbers.map(turn)]));
    await save();
  }
  expect(note().transcript.match(/^Turn \d|Rewound/gm)).toEqual([1, 2, 3, 4, 5].map((number) => `Turn ${number}`));
});
