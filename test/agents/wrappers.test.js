// Text that a client files under a speaker's name, and what that speaker really said.
import { describe, expect, test } from "vitest";
import { makeHome } from "../support/home.js";
import { readSession, sessionsIn } from "../support/sessions.js";
import { ClaudeTranscript, CodexTranscript } from "../support/transcripts.js";

function said(Transcript, write) {
  const home = makeHome();
  write(new Transcript(home));
  return readSession(sessionsIn(home.dir)[0]).live;
}

describe("Claude Code", () => {
  test.each([
    ["<ide_opened_file>a.ts</ide_opened_file>\nExplain it", ["Explain it"]],
    ["Explain it\n<system-reminder>Be brief</system-reminder>", ["Explain it"]],
    ['<channel source="telegram" user="1">Deploy it</channel>', ["Deploy it"]],
    ["<user-memory-input>Use pnpm</user-memory-input>", ["Remember: Use pnpm"]],
    ["<command-name>/goal</command-name><command-args>Get CI green</command-args>", ["/goal Get CI green"]],
    ["<command-name>/model</command-name><command-args>opus</command-args>", []],
    ['<cross-session-message from="b">Hello</cross-session-message>', []],
    ['<channel source="a">One</channel>\n<channel source="a">Two</channel>', ["One\n\nTwo"]],
    [["[Request interrupted by user]\n", "Use pnpm"].map((text) => ({ type: "text", text })), ["Use pnpm"]],
    [[{ type: "document" }], ["[Document]"]],
    ["Stop hook feedback:\nRun the tests", []],
    ["Why does <system-reminder> show in my log?", ["Why does <system-reminder> show in my log?"]],
  ])("%j is the prompt %j", (stored, expected) => {
    expect(said(ClaudeTranscript, (session) => session.prompt(stored))).toEqual(expected);
  });

  test.each([
    "To tell you how to proceed, the user said:\n",
    "The user provided the following reason for the rejection:  ",
  ])("what the user typed after %j in a refusal is kept", (wording) => {
    const refusal = { failed: true, result: `The user doesn't want to proceed. ${wording}Keep the name` };
    const write = (session) => session.prompt("Go").tool("ExitPlanMode", {}, refusal);
    expect(said(ClaudeTranscript, write)).toEqual(["Go", "Keep the name"]);
  });

  test.each([
    ["taken by the model", { operation: "remove" }, ["Go", "Also the docs", "Done"]],
    ["taken back by the user", { operation: "popAll" }, ["Go", "Done"]],
  ])("a queued prompt that was %s", (_, operation, expected) => {
    const queue = { type: "queue-operation", content: "Also the docs" };
    const write = (session) =>
      session
        .prompt("Go")
        .raw({ ...queue, operation: "enqueue" })
        .raw({ ...queue, ...operation })
        .reply("Done");
    expect(said(ClaudeTranscript, write)).toEqual(expected);
  });

  test("prompts whose own rows come after the reply that was under way are said once, and again if typed again", () => {
    const write = (session) => {
      const enqueue = (content) =>
        session
          .raw({ type: "queue-operation", operation: "enqueue", content })
          .raw({ type: "queue-operation", operation: "remove" });
      const deliver = (prompt) => session.row({ type: "attachment", attachment: { type: "queued_command", prompt } });
      session.prompt("Go");
      ["One", "Two"].forEach(enqueue);
      session.tool("Bash", { command: "ls" });
      ["One", "Two"].forEach(deliver);
      enqueue("One");
      deliver("One").reply("Done");
    };
    expect(said(ClaudeTranscript, write)).toEqual(["Go", "One", "Two", "One", "Done"]);
  });

  test.each([
    ["the speckled one", "the speckled one\n", "the speckled one"],
    ["Red, the speckled one", "the speckled one", "Red, the speckled one"],
    ["Red", "Red if it is cheap", "Red\n\nRed if it is cheap"],
    ["Not red", "red", "Not red\n\nred"],
  ])("the answer %j with the note %j reads %j", (answer, notes, expected) => {
    const toolUseResult = { answers: { Clay: answer }, annotations: { Clay: { notes } } };
    const write = (session) =>
      session
        .assistant({ type: "tool_use", id: "ask", name: "AskUserQuestion", input: {} })
        .row({ type: "user", message: { content: [{ type: "tool_result", tool_use_id: "ask" }] }, toolUseResult });
    expect(said(ClaudeTranscript, write)).toEqual([expected]);
  });

  test.each([
    ["<ci-monitor-event>Lint failed</ci-monitor-event>", "sdk", false],
    ["<system-reminder>Status</system-reminder>\n\n<side-sessions-event>Done</side-sessions-event>", "sdk", false],
    ["<github-webhook-activity>\nA comment\n</github-webhook-activity>\n", undefined, false],
    ["<ci-monitor-event>Lint failed</ci-monitor-event> Who sends this?", "sdk", true],
    ["<ci-monitor-event>Lint failed</ci-monitor-event>", "typed", true],
  ])("%j from the source %j, marked as a person's, is the user's: %j", (text, promptSource, isKept) => {
    const write = (session) => session.prompt(text, { origin: { kind: "human" }, promptSource });
    expect(said(ClaudeTranscript, write)).toEqual(isKept ? [text] : []);
  });
});

test.each([
  [ClaudeTranscript, "Stop hook feedback is too noisy"],
  [ClaudeTranscript, "The coordinator sent a message twice"],
  [ClaudeTranscript, "Unknown skill: deploy is all that I get"],
  [ClaudeTranscript, "<tick> is drawn wrong"],
  [ClaudeTranscript, "Implement the following plan:\n\nIf this plan can be broken down into phases, do one."],
  [CodexTranscript, "<skill> tags break my parser"],
  [CodexTranscript, "# AGENTS.md instructions are ignored"],
  [CodexTranscript, "# Bug\n\nSaving fails.\n\n## My request:\nFix it"],
])("a prompt that only looks like the client's text is kept (%#)", (Transcript, prompt) => {
  expect(said(Transcript, (session) => session.prompt(prompt))).toEqual([prompt]);
});

describe("Codex", () => {
  test.each([
    ["# Files mentioned by the user:\n\n## a.png\n\n## My request for Codex:\nCrop it", ["Crop it"]],
    ["<subagent_notification>done</subagent_notification>", []],
    ["<realtime_delegation><input>Run the tests</input></realtime_delegation>", ["Run the tests"]],
  ])("%j is the prompt %j", (stored, expected) => {
    expect(said(CodexTranscript, (session) => session.prompt(stored))).toEqual(expected);
  });

  test.each([
    ["Done.<oai-mem-citation>notes.md:1</oai-mem-citation>", "Done."],
    ['::code-comment{title="Leak" body="Close the file" start=3}', "Leak: Close the file"],
    ['Write `::git-push{branch="x"}` to push', 'Write `::git-push{branch="x"}` to push'],
  ])("%j is the reply %j", (stored, expected) => {
    expect(said(CodexTranscript, (session) => session.prompt("Go").reply(stored))).toEqual(["Go", expected]);
  });
});
