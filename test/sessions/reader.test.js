import fs from "node:fs";
import path from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { isExpected } from "../../src/base/errors.ts";
import { openSession } from "../../src/sessions/store.ts";
import { makeHome } from "../support/home.js";
import { EXPECTED, RECORDED, readSession, sessionsIn } from "../support/sessions.js";
import { ClaudeTranscript, CodexTranscript } from "../support/transcripts.js";

const SEED = 20_261_225;
const readOnly = (home, options) => readSession(sessionsIn(home.dir)[0], options);
const recordedFiles = EXPECTED.flatMap(({ files }) => files).filter((file) => !file.endsWith(".zst"));

describe("Claude Code", () => {
  test("a reply's rows count once, at their final value", () => {
    const home = makeHome();
    const session = new ClaudeTranscript(home).prompt("Go");
    for (const output of [9, 9, 159]) session.reply("text", { id: "one", output });
    expect(readOnly(home).facts.outputTokens).toBe(159);
  });

  test("a row that is written again is neither a second message nor a rewind", () => {
    const home = makeHome();
    const session = new ClaudeTranscript(home).prompt("Go").reply("Done");
    session.raw(fs.readFileSync(session.file, "utf8"));
    expect(readOnly(home)).toMatchObject({ live: ["Go", "Done"], facts: { outputTokens: 10 } });
  });

  test("a broken parent chain keeps every message live", () => {
    const home = makeHome();
    new ClaudeTranscript(home)
      .prompt("a")
      .reply("b")
      .prompt("c", { parentUuid: "gone" })
      .prompt("d", { parentUuid: null });
    expect(readOnly(home).live).toEqual(["a", "b", "c", "d"]);
  });

  test("a rewind is seen through the rows of a built-in command", () => {
    const home = makeHome();
    const session = new ClaudeTranscript(home).prompt("a").reply("b").prompt("c").reply("d").rewind();
    session.row({ type: "user", message: { content: "<command-name>/model</command-name>" } }).prompt("e");
    expect(readOnly(home)).toMatchObject({ live: ["a", "b", "e"], rewound: ["c", "d"] });
  });

  test("injected context is dropped from around a prompt, and a picture alone is still one", () => {
    const home = makeHome();
    const text = (value) => ({ type: "text", text: value });
    new ClaudeTranscript(home)
      .prompt([
        text("<ide_opened_file>a.ts</ide_opened_file>"),
        text("Look"),
        text("<system-reminder>x</system-reminder>"),
      ])
      .prompt([{ type: "image", source: { data: "AAAA" } }])
      .prompt("<task-notification> is a tag that I typed", { origin: { kind: "human" } });
    expect(readOnly(home).live).toEqual(["Look", "[Image]", "<task-notification> is a tag that I typed"]);
  });

  test("of what was queued during a call, a prompt is a message in its place and a notice is none", () => {
    const home = makeHome();
    const session = new ClaudeTranscript(home).prompt("Go").tool("Bash", { command: "make" });
    const queue = (commandMode, prompt) =>
      session.row({ type: "attachment", attachment: { type: "queued_command", commandMode, prompt } });
    queue("task-notification", "<task-notification>One</task-notification>");
    queue("prompt", "Also the docs");
    queue("prompt", "<task-notification>Two</task-notification>");
    session.reply("Done");
    expect(readOnly(home).live).toEqual(["Go", "Also the docs", "Done"]);
  });

  test("what the user typed when refusing a call is a prompt", () => {
    const home = makeHome();
    const result =
      "The user doesn't want to proceed with this tool use. To tell you how to proceed, the user said:\nUse pnpm";
    new ClaudeTranscript(home).prompt("Install").tool("Bash", { command: "npm i" }, { failed: true, result });
    expect(readOnly(home)).toMatchObject({ live: ["Install", "Use pnpm"], calls: [{ outcome: "denied" }] });
  });

  test("a summary of another conversation is not the title", () => {
    const home = makeHome();
    new ClaudeTranscript(home).raw({ type: "summary", summary: "Other", leafUuid: crypto.randomUUID() }).prompt("a");
    expect(readOnly(home).facts.title).toBeUndefined();
  });

  test("a transcript named by its path belongs to the config folder above it", () => {
    const home = makeHome();
    const { file } = new ClaudeTranscript(home, { root: "work-claude" }).prompt("a");
    expect(readSession(file).ref.dir).toBe(home.at("work-claude"));
  });

  test("workers' files are not sessions", () => {
    const home = makeHome();
    const { file, id } = new ClaudeTranscript(home).prompt("a");
    for (const name of ["agent-aa1.jsonl", "agent-aa2.jsonl", `${id}/subagents/agent-aa3.jsonl`]) {
      home.write(path.join(path.dirname(file), name), fs.readFileSync(file, "utf8").repeat(2));
    }
    expect(sessionsIn(home.dir).map((ref) => ref.path)).toEqual([file]);
  });
});

describe("Codex", () => {
  test.each([true, false])("a fork does not count the replay of its parent (parent on disk: %s)", (hasParent) => {
    const home = makeHome();
    const parent = new CodexTranscript(home).count({ total: 5, last: 5 }).count({ total: 12, last: 7 });
    const child = new CodexTranscript(home, { meta: { forked_from_id: parent.id } });
    const [meta] = fs.readFileSync(child.file, "utf8").split("\n");
    for (const line of fs.readFileSync(parent.file, "utf8").trim().split("\n")) {
      child.raw({ ...JSON.parse(line), timestamp: JSON.parse(meta).timestamp });
    }
    child.prompt("New").count({ total: 15, last: 3 }).count({ total: 15, last: 3 });
    if (!hasParent) fs.rmSync(parent.file);
    expect(readSession(child.file).facts.outputTokens).toBe(3);
  });

  test("a message stored as an event and as an item is one message, and a repeated one is two", () => {
    const home = makeHome();
    const session = new CodexTranscript(home);
    const item = { type: "UserMessage", content: [{ type: "text", text: "go on" }] };
    session.prompt("go on").event("item_completed", { item }).prompt("go on").prompt("go on");
    expect(readOnly(home).live).toEqual(["go on", "go on", "go on"]);
  });

  test("a directory that a script works in counts as visited", () => {
    const home = makeHome();
    const input = 'tools.exec_command({"cmd":"ls","workdir":"/spelt"}); tools.exec_command({cmd: "ls", workdir})';
    const item = { type: "CommandExecution", id: "b", command: ["bash", "-lc", "ls"], cwd: "file:///computed" };
    const session = new CodexTranscript(home).row("response_item", {
      type: "custom_tool_call",
      call_id: "a",
      name: "exec",
      input,
    });
    session.event("item_completed", { item });
    expect(readOnly(home).facts.directories).toEqual(["/home/dev/app", "/spelt", "/computed"]);
  });

  test("a long command fails when a later poll says so, and a script's further commands show", () => {
    const home = makeHome();
    const session = new CodexTranscript(home).prompt("Go");
    const item = (type, fields) => session.row("response_item", { type, ...fields });
    const ran = (id, command, exit_code) =>
      session.event("item_completed", {
        item: { type: "CommandExecution", id, command: ["bash", "-lc", command], exit_code },
      });
    item("function_call", { call_id: "a", name: "exec_command", arguments: '{"cmd":"make"}' });
    item("function_call_output", { call_id: "a", output: "Process running with session ID 7\nOutput:\n" });
    item("function_call", { call_id: "b", name: "write_stdin", arguments: '{"session_id":7}' });
    item("function_call_output", { call_id: "b", output: "Process exited with code 2\nOutput:\n" });
    item("custom_tool_call", {
      call_id: "c",
      name: "exec",
      input: "await tools.exec_command({cmd: 'ls \\'x\\''}); more()",
    });
    ran("d", "ls 'x'", 0);
    ran("e", "false", 1);
    expect(readOnly(home).calls.map(({ command, outcome }) => [command, outcome])).toEqual([
      ["make", "failed"],
      [undefined, "ok"],
      ["ls 'x'", "ok"],
      ["false", "failed"],
    ]);
  });
});

describe("a bookmark", () => {
  test("continues to the same events and facts, wherever the file was cut", () => {
    const home = makeHome({ recorded: true });
    const refs = sessionsIn(home.dir).filter(({ path: file }) => !file.endsWith(".zst"));
    const property = fc.property(fc.constantFrom(...refs), fc.array(fc.nat(1000), { maxLength: 12 }), (ref, cuts) => {
      const whole = readSession(ref);
      const bytes = fs.readFileSync(ref.path);
      const firstLine = bytes.indexOf("\n") + 1;
      const events = [];
      let reader;
      for (const cut of [...cuts.sort((a, b) => a - b), 1000]) {
        fs.writeFileSync(ref.path, bytes.subarray(0, Math.max(firstLine, (bytes.length * cut) / 1000)));
        reader = openSession(ref, reader && JSON.parse(JSON.stringify(reader.bookmark())));
        events.push(...reader.events());
      }
      expect([events, reader.facts]).toEqual([whole.events, whole.facts]);
    });
    fc.assert(property, { seed: SEED, numRuns: 200 });
  });

  test("holds none of the session's words, and lapses when the file is replaced", () => {
    const home = makeHome();
    const session = new ClaudeTranscript(home)
      .prompt("hush")
      .tool("Bash", { command: "hush" }, { pending: true })
      .title("hush");
    const [ref] = sessionsIn(home.dir);
    const reader = openSession(ref);
    Array.from(reader.events());
    const bookmark = reader.bookmark();
    expect(JSON.stringify(bookmark)).not.toContain("hush");
    expect(openSession(ref, bookmark)).toMatchObject({ resumed: true, facts: { title: "hush" } });
    fs.writeFileSync(session.file, home.read(session.file).replaceAll("hush", "loud"));
    expect(openSession(ref, bookmark).resumed).toBe(false);
  });
});

describe("damaged transcripts", () => {
  const readAll = (home) => sessionsIn(home.dir).map((ref) => readSession(ref));

  test("with values of any type in any place crash no reader", () => {
    const home = makeHome();
    const junk = fc.oneof(
      fc.jsonValue({ maxDepth: 2 }),
      fc.constantFrom(null, [null], { toString: 1 }, "__proto__", -1),
    );
    const property = fc.property(
      fc.constantFrom(...recordedFiles),
      junk,
      fc.integer({ min: 2, max: 40 }),
      (file, value, every) => {
        let seen = 0;
        const spoil = (key, original) => (key !== "" && ++seen % every === 0 ? value : original);
        const lines = fs.readFileSync(path.join(RECORDED, file), "utf8").trim().split("\n");
        const written = home.write(file, lines.map((line) => JSON.stringify(JSON.parse(line, spoil))).join("\n"));
        expect(readAll(home)[0].facts.skippedLines).toBe(0);
        fs.rmSync(written);
      },
    );
    fc.assert(property, { seed: SEED, numRuns: 1500 });
  });

  test("with bytes changed at random give events or a plain error", () => {
    const home = makeHome();
    const files = EXPECTED.flatMap((session) => session.files);
    const flips = fc.array(fc.tuple(fc.nat(), fc.nat(255)), { minLength: 1, maxLength: 30 });
    const property = fc.property(fc.constantFrom(...files), flips, (file, changes) => {
      const bytes = fs.readFileSync(path.join(RECORDED, file));
      for (const [at, byte] of changes) bytes[at % bytes.length] = byte;
      const written = home.write(file, bytes);
      try {
        return readAll(home).length === 1;
      } catch (error) {
        return file.endsWith(".zst") && isExpected(error);
      } finally {
        fs.rmSync(written);
      }
    });
    fc.assert(property, { seed: SEED, numRuns: 500 });
  });
});
