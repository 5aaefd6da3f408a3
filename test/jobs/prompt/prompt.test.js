import fs from "node:fs";
import { describe, expect, it } from "vitest";
import { createApp } from "../../../bin/app.ts";
import { writeInstallRecord } from "../../../src/config/install-record.ts";
import { parseConfig } from "../../../src/config/parse.ts";
import { makeHome } from "../../support/home.js";

const ID = "11111111-2222-4333-8444-555555555555";
const SECRET = `ghp_${"a1B2c3D4e5F6".repeat(3)}`;

/** A `claude` that records how it was called, leaves a transcript, and prints `rows`. */
function setUp(job = {}, settings = {}) {
  const home = makeHome();
  const cwd = home.at("app");
  fs.mkdirSync(cwd);
  const message = { role: "user", content: "Sort the issues" };
  const row = { type: "user", sessionId: ID, uuid: "u1", cwd, timestamp: "2026-03-02T07:00:00.000Z", message };
  home.write(`.claude/projects/app/${ID}.jsonl`, `${JSON.stringify(row)}\n`);
  const script = '#!/bin/sh\ncat > ~/input; { pwd; echo "$@"; env; } > ~/call; cat ~/rows; . ~/ending';
  home.write("bin/claude", script, { mode: 0o755 });
  home.env.PATH = `${home.at("bin")}:/usr/bin:/bin`;
  const triage = { type: "prompt", agent: "claude", cwd, text: "Sort the issues", ...job };
  const notify = { desktop: false, command: ["sh", "-c", "cat >> ~/notices"] };
  home.configure({ notify, jobs: { triage }, ...settings });
  const answer = (result, ending = "") => {
    const rows = [{ type: "system", session_id: ID }, ...(result ? [{ type: "result", ...result }] : [])];
    home.write("rows", rows.map((line) => JSON.stringify(line)).join("\n"));
    home.write("ending", ending);
  };
  answer({ result: "Three issues need you." });
  const run = async (flags = [], options = {}) =>
    JSON.parse((await home.run(["run", "triage", "--json", ...flags], options)).stdout)[0];
  const notices = () => home.read("notices").trim().split("\n").map(JSON.parse);
  return { home, cwd, answer, run, notices };
}

describe("a prompt job", () => {
  it("sums up the reply, the denied calls and the note, and sends that if asked", async () => {
    const { home, cwd, answer, run, notices } = setUp({ notify: true, args: ["--model", "small"] });
    answer({ result: `\n---\n# Rotate ${SECRET}:\n${"More. ".repeat(50_000)}`, permission_denials: [{}] });
    const { status, summary } = await run([], { env: { CLAUDECODE: "1", TMUX_PANE: "%3" } });
    const note = "2ndBrain/Claude-sessions/2026/2026-03-02 Sort the issues 55555555.md";
    expect([status, summary]).toEqual(["ok", `Rotate [redacted] (1 call denied). ~/${note}`]);
    expect(home.read(note)).toMatch(/^job: triage$/m);
    expect(notices()).toEqual([{ job: "triage", event: "prompt", message: summary }]);
    expect(home.read("input")).toBe("Sort the issues");
    expect(home.read("call")).toMatch(new RegExp(`^${cwd}\\n.*--tools Read,Grep,Glob .*--model small\\n`));
    expect(home.read("call")).not.toMatch(/CLAUDECODE|TMUX_PANE/);
  });

  it("keeps an excluded session from the vault and from notices", async () => {
    const { home, run, notices } = setUp({ notify: true }, { exclude: ["~/app"] });
    expect((await run()).summary).toBe("Three issues need you. No note: the session is excluded.");
    expect(notices()[0].message).toBe("Finished. The session is excluded, so its reply is not sent.");
    expect(fs.existsSync(home.at("2ndBrain/Claude-sessions"))).toBe(false);
  });

  it("says why there is no note, and still counts the work as done", async () => {
    const { run } = setUp({}, { sources: [] });
    const summary = `Three issues need you. No note: Session ${ID} is in none of the config's sources.`;
    expect(await run()).toMatchObject({ status: "ok", summary });
  });

  it.each([
    [{ is_error: true, subtype: "success", result: "Not logged in" }, "", "Claude failed: Not logged in"],
    [
      { is_error: true, subtype: "error_max_turns", errors: ["Too many turns"] },
      "exit 1",
      "Claude failed: Too many turns",
    ],
    [undefined, "echo error: unknown option >&2; exit 2", "Claude exited with 2: error: unknown option"],
    [undefined, "", "Claude exited before it had finished its turn."],
  ])("fails once, with the cause: %j %s", async (result, ending, summary) => {
    const { home, answer, run } = setUp();
    answer(result, `echo >> ~/calls; ${ending}`);
    expect(await run()).toMatchObject({ status: "failed", summary });
    expect(home.read("calls")).toBe("\n");
  });

  it("reads its file as an editor saved it, and starts nothing in a dry run or without a prompt", async () => {
    const { home, cwd, run } = setUp({ text: undefined, file: "~/triage.md" });
    expect((await run()).summary).toBe(`The prompt file ${home.at("triage.md")} does not exist.`);
    home.write("triage.md", "\ufeffSort\r\nthem\r\n");
    expect((await run(["--dry-run"])).summary).toBe(`Would ask Claude, allowed to read, in ${cwd}: Sort`);
    expect(fs.existsSync(home.at("input"))).toBe(false);
    await run();
    expect(home.read("input")).toBe("Sort\nthem");
  });

  it.each([
    [
      "ts",
      'import { prompt } from "agentcron";\nexport default { jobs: { triage: prompt({ agent: "claude", text: "Hi" }) } };',
    ],
    ["yaml", "jobs:\n  triage:\n    type: prompt\n    agent: claude\n    text: |\n      Hi\n"],
  ])("is declared in %s", async (extension, text) => {
    const { home, run } = setUp();
    expect((await run(["--config", home.write(`mine.${extension}`, text)])).summary).toMatch(/^Three issues.*\.md$/);
    expect(home.read("input")).toBe("Hi");
  });

  it("gets 30 minutes and no retries unless told otherwise", async () => {
    const job = { type: "prompt", agent: "claude", text: "Hi" };
    const config = { jobs: { usual: job, short: { ...job, timeout: "1m" } } };
    const { jobs } = await parseConfig(config, { home: "/home/dev", env: {} }, createApp("agentcron.js").types);
    expect(jobs.slice(-2)).toMatchObject([{ timeoutMs: 1_800_000, retries: 0 }, { timeoutMs: 60_000 }]);
  });

  it("names each fault of its options", async () => {
    const { home } = setUp();
    const job = (options) => ({ type: "prompt", agent: "claude", ...options });
    home.configure({
      jobs: { a: job(), b: job({ text: "x", file: "y" }), c: job({ text: "x", allow: "all", args: "-v" }) },
    });
    const { exitCode, stderr } = await home.run(["status"]);
    expect(exitCode).toBe(2);
    for (const fault of ["a.text: Missing", "b.file: Give either", "c.allow: Cannot be", "c.args: Give the flags"]) {
      expect(stderr).toContain(`jobs.${fault}`);
    }
  });

  it("is checked by doctor with the service's own PATH", async () => {
    const { home, cwd } = setUp();
    const checks = async (env) => {
      const all = JSON.parse((await home.run(["doctor", "--json"], { env })).stdout);
      return all.filter(({ name }) => name === "prompt").map(({ status, message }) => `${status} ${message}`);
    };
    expect(await checks()).toEqual(["ok ~/bin/claude can run in ~/app."]);
    const service = {
      platform: "systemd",
      folder: home.dir,
      node: "/gone",
      executable: "/gone",
      env: { PATH: "/none" },
    };
    writeInstallRecord(home.dir, { configFile: home.at(".config/agentcron/agentcron.config.json"), service });
    fs.rmdirSync(cwd);
    expect(await checks({ ANTHROPIC_API_KEY: "x" })).toEqual([
      "fail `claude` is not on the service's PATH.",
      "fail There is no folder ~/app for Claude to work in.",
      "warn This shell has ANTHROPIC_API_KEY, but the service does not, so a scheduled Claude may have no login.",
    ]);
  });
});
