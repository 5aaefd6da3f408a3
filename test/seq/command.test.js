import fs from "node:fs";
import { describe, expect, it } from "vitest";
import { makeHome } from "../support/home.js";
import { SECRETS } from "../support/secrets.js";
import { ClaudeTranscript, CodexTranscript } from "../support/transcripts.js";
import { holdSession } from "../support/watching.js";

const rows = async (home, ...args) => JSON.parse((await home.run(["seq", ...args, "--json"])).stdout);

describe("agentcron seq", () => {
  it("lists the sessions that need the user first, and one that has had no prompt yet", async () => {
    const home = makeHome();
    const [waiting, working, stopped] = ["api", "web", "old"].map((name) =>
      new ClaudeTranscript(home, { cwd: `/home/dev/${name}` }).prompt("Go").title(`About ${name}`),
    );
    const fresh = crypto.randomUUID();
    await holdSession(home, waiting.id, "waiting");
    await holdSession(home, working.id, "busy");
    await holdSession(home, fresh, "idle");
    expect(await rows(home, "sessions")).toMatchObject([
      { session_id: waiting.id, state: "running", activity: "waiting", project: "api", title: "About api" },
      { session_id: working.id, state: "running", activity: "working" },
      { session_id: fresh, state: "running", activity: "idle", path: null },
      { session_id: stopped.id, state: "stopped", activity: null },
    ]);
    expect((await home.run(["seq", "sessions"])).stdout).toMatch(/^running +waiting +claude +api +2026-03-01 /m);
    expect(fs.existsSync(home.at(".llm"))).toBe(false);
  });

  it("lists a live session under --limit, however long ago it last wrote", async () => {
    const home = makeHome();
    const sessions = [1, 2, 3, 4].map((days) => {
      const session = new ClaudeTranscript(home).prompt("Go").reply("Done");
      fs.utimesSync(session.file, new Date(), new Date(Date.now() - days * 86_400_000));
      return session;
    });
    await holdSession(home, sessions[3].id, "idle");
    const listed = await rows(home, "sessions", "--limit", "2");
    expect(listed.map((row) => row.session_id)).toEqual([sessions[3].id, sessions[0].id]);
  });

  it("gives the newest rows of all sessions, whatever the files' times say and however a session grows", async () => {
    const home = makeHome();
    const day = (number) => Date.UTC(2026, 2, number);
    const sessions = [3, 1, 5, 2, 4].map((number, order) => {
      const session = new ClaudeTranscript(home).at(day(number)).prompt("Go");
      session.tool("Bash", { command: `make ${number}` });
      fs.utimesSync(session.file, new Date(), new Date(day(20 - order)));
      return session;
    });
    const commands = async (...args) => (await rows(home, "tool-search", ...args)).map((row) => row.command_text);
    expect(await commands("--limit", "2")).toEqual(["make 5", "make 4"]);
    sessions[3].at(day(6)).tool("Bash", { command: "make 6" });
    fs.utimesSync(sessions[3].file, new Date(), new Date(day(1)));
    expect(await commands("--limit", "2")).toEqual(["make 6", "make 5"]);
    expect(await commands("--since", "2026-03-04T12:00Z")).toEqual(["make 6", "make 5"]);
  });

  it("calls a tool without a result running while its client lives, and unresolved once it is killed", async () => {
    const home = makeHome();
    const session = new ClaudeTranscript(home).prompt("Go").tool("Bash", { command: "make" }, { pending: true });
    const client = await holdSession(home, session.id);
    expect(await rows(home, "tool-lifecycle", session.id)).toMatchObject([{ lifecycle_status: "running" }]);
    expect(await rows(home, "turns", session.id)).toMatchObject([{ status: "ongoing" }]);
    await client.kill();
    expect(await rows(home, "tool-lifecycle", session.id)).toMatchObject([{ lifecycle_status: "unresolved" }]);
  });

  it("redacts every surface before cutting, unless --raw, and never prints a control sequence", async () => {
    const home = makeHome();
    const { secret, text } = SECRETS[0];
    const session = new ClaudeTranscript(home)
      .prompt(`\x1b]0;owned\x07${"x ".repeat(40)}${text}`)
      .tool("Bash", { command: `echo\n${text}`, password: "correct7horse9battery" })
      .reply(text)
      .title(text);
    const surfaces = [
      ["sessions"],
      ["session-detail", session.id, "--include-tools"],
      ["session-detail", session.id, "--json"],
      ["turns", "--format", "csv"],
      ["tool-lifecycle", session.id, "--include-raw"],
      ["session-prompts", "--roles", "user,assistant", "--format", "jsonl"],
      ["session-tooling", "--summary", "--group-by", "command"],
      ["tool-search", "--mode", "args"],
    ];
    for (const surface of surfaces) {
      const { stdout } = await home.run(["seq", ...surface]);
      expect(stdout, surface[0]).toContain("[redacted]");
      for (const leak of [secret.slice(0, 12), "correct7horse", "\x1b"]) expect(stdout, surface[0]).not.toContain(leak);
    }
    expect((await home.run(["seq", "session-prompts", "--raw"])).stdout).toContain(secret);
  });

  it("keeps a repeated prompt, strips pasted skill blocks on request, and filters by time", async () => {
    const home = makeHome();
    const session = new ClaudeTranscript(home);
    for (const prompt of ["continue", "continue", "See <skill>body</skill>this"]) session.prompt(prompt).reply("OK");
    const texts = async (...flags) => (await rows(home, "session-prompts", ...flags)).map(({ text }) => text);
    expect(await texts("--strip-skill-blocks", "--until", "2026-03-01")).toEqual(["continue", "continue", "See this"]);
    expect(await texts("--since", "2026-03-01T09:00:05Z")).toEqual(["See <skill>body</skill>this"]);
    expect((await home.run(["seq", "turns", "--since", "1h"])).stdout).toBe("(no results)");
  });

  it("searches every session, and can leave out the caller's", async () => {
    const home = makeHome();
    const [mine, other] = ["git push", "CI=1 /usr/bin/git log"].map((command) =>
      new ClaudeTranscript(home).prompt("Go").tool("Bash", { command }).tool("Bash", { command: "ls" }),
    );
    const summary = ["--executable", "git", "--mode", "summary", "--group-by", "executable"];
    expect(await rows(home, "tool-search", ...summary)).toMatchObject([{ primary_executable: "git", sessions: 2 }]);
    expect(await rows(home, "tool-search", "--contains-any", "push,log", "--regex", "^git")).toHaveLength(1);
    const args = ["seq", "tool-search", "--contains", "git", "--exclude-current", "--json"];
    const { stdout } = await home.run(args, { env: { CLAUDE_CODE_SESSION_ID: mine.id } });
    expect(JSON.parse(stdout)).toMatchObject([{ path: other.file }]);
  });

  it("reads a root outside the sources, whatever the folder is called", async () => {
    const home = makeHome();
    const session = new CodexTranscript(home).prompt("Elsewhere").reply("OK");
    fs.renameSync(home.at(".codex"), home.at("backup"));
    fs.cpSync(home.at("backup/sessions"), home.at("loose/rollouts"), { recursive: true });
    for (const root of ["backup", "backup/sessions", "loose/rollouts"]) {
      const found = await rows(home, "session-prompts", "--root", root, "--session-id", session.id.slice(0, 8));
      expect(found, root).toMatchObject([{ text: "Elsewhere" }]);
    }
  });

  it("answers within a small heap for a transcript many times its size", async () => {
    const home = makeHome();
    const session = new ClaudeTranscript(home);
    const filler = "word ".repeat(40_000);
    for (let turn = 1; turn <= 200; turn++)
      session.prompt(`${turn} ${filler}`).tool("Bash", { command: filler }).reply(filler);
    for (const surface of ["turns", "session-prompts", "tool-lifecycle"]) {
      const env = { NODE_OPTIONS: "--max-old-space-size=32" };
      const { stdout } = await home.run(["seq", surface, session.id, "--limit", "1", "--json"], { env });
      expect(JSON.parse(stdout)).toMatchObject([{ turn_index: 200 }]);
    }
  });

  it.each([
    [["turns", "nowhere"], 1, /No session matches "nowhere" in .*\.claude/],
    [["turns", "twin"], 2, /matches 2 sessions[\s\S]*twin-/],
    [["session-detail"], 2, /Name one session/],
    [["turns", "--path", "missing.jsonl"], 2, /no transcript at/],
    [["turns", "--limit", "0"], 2, /whole number from 1/],
    [["turns", "--since", "2026-02-30"], 2, /Give a date/],
    [["session-prompts", "--roles", "system"], 2, /user, assistant/],
    [["tool-search", "--regex", "("], 2, /Invalid regular expression/],
  ])("refuses %j with its cause", async (args, code, message) => {
    const home = makeHome();
    for (const id of ["twin-1", "twin-2"]) new ClaudeTranscript(home, { id }).prompt("Go");
    const { exitCode, stderr, stdout } = await home.run(["seq", ...args]);
    expect({ exitCode, stdout }).toEqual({ exitCode: code, stdout: "" });
    expect(stderr).toMatch(message);
  });
});

it("does not call a live session unknown because it has had no prompt yet", async () => {
  const home = makeHome();
  await holdSession(home, "aaaa1111-0000-4000-8000-000000000000", "idle");
  const { stderr, exitCode } = await home.run(["seq", "session-detail", "aaaa1111"]);
  expect([exitCode, stderr]).toEqual([1, expect.stringContaining("is running, but has no transcript")]);
});

it("a turn that ended on text is finished, though the client wrote no stop reason", async () => {
  const home = makeHome();
  const session = new ClaudeTranscript(home);
  const old = { stop: null, version: "2.0.42" };
  session.prompt("One").reply("Done.", old).prompt("Two");
  session.assistant({ type: "tool_use", id: "t", name: "Bash", input: { command: "sleep 9" } }, old).prompt("Three");
  const turns = await rows(home, "turns", "--path", session.file);
  expect(turns.map(({ status }) => status).reverse()).toEqual(["complete", "aborted", "aborted"]);
});
