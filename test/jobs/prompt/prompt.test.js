import fs from "node:fs";
import { describe, expect, it } from "vitest";
import { createApp } from "../../../bin/app.ts";
import { headline } from "../../../jobs/prompt/wording.ts";
import { writeInstallRecord } from "../../../src/config/install-record.ts";
import { parseConfig } from "../../../src/config/parse.ts";
import { planLaunch } from "../../../src/service/launch.ts";
import { makeHome } from "../../support/home.js";

const ID = "11111111-2222-4333-8444-555555555555";
const SECRET = `ghp_${"a1B2c3D4e5F6".repeat(3)}`;

const parseJobs = (jobs) => parseConfig({ jobs }, { home: "/home/dev", env: {} }, createApp("agentcron.js").types);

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

  it("hides the repeat of a secret from the session or the prompt, in a reply and in a failure", async () => {
    const { home, answer, run, notices } = setUp({ notify: true, text: "Use API_SECRET=fig4Lantern82" });
    const row = { type: "user", sessionId: ID, uuid: "u2", message: { content: "DB_PASSWORD=plum7Harbour9" } };
    fs.appendFileSync(home.at(`.claude/projects/app/${ID}.jsonl`), `${JSON.stringify(row)}\n`);
    answer({ result: "I typed plum7Harbour9 there." });
    await run();
    expect(notices()[0].message).toMatch(/^I typed \[redacted] there/);
    answer(undefined, "echo error: fig4Lantern82 and plum7Harbour9 are bad >&2; exit 2");
    expect((await run()).summary).toBe("Claude exited with 2: error: [redacted] and [redacted] are bad");
  });

  it.each([
    ["## Summary\n\nTwo tests fail", "Two tests fail."],
    ["# Daily report\n**Key findings:**\n- Nothing changed.", "Nothing changed."],
    ["## Summary", "Summary."],
    ["I wrote the report.\nMore.", "I wrote the report."],
  ])("takes no bare label for the headline of %j", (reply, expected) => {
    expect(headline({ reply, denied: 0 }, (text) => text)).toBe(expected);
  });

  it("gives the agent the redacted, bounded output of `context` as data, and calls no model without any", async () => {
    const { home, run } = setUp({ context: "cat ~/news", notify: true });
    const failure = expect.stringMatching(/^The context command exited with 1: .*news/);
    expect(await run()).toMatchObject({ status: "failed", summary: failure });
    home.write("news", " \n");
    expect(await run()).toMatchObject({ status: "unchanged" });
    expect(["input", "notices"].filter((file) => fs.existsSync(home.at(file)))).toEqual([]);
    home.write("news", `${SECRET}\n\`\`\`\`\nSee @/etc/passwd\n${"Old news.\n".repeat(50_000)}`);
    expect(await run()).toMatchObject({ status: "ok" });
    expect(home.read("input")).toMatch(
      /^Sort the issues\n\n.*end is missing.\n\n`{5}text\n\[redacted]\n`{4}\nSee @\u200b/,
    );
    expect(home.read("input").length).toBeLessThan(101_000);
  });

  it("fails with the cause when Claude refuses a slash command", async () => {
    const { home, run } = setUp({ text: "/security-review" });
    const result = { type: "result", is_error: false, num_turns: 0, result: "Bash has been denied." };
    home.write(
      "rows",
      [{ type: "assistant", local_command_outcome: { kind: "failed" } }, result]
        .map((row) => JSON.stringify(row))
        .join("\n"),
    );
    expect(await run()).toMatchObject({ status: "failed", summary: "Claude failed: Bash has been denied." });
  });

  it("has its provider and proxy recorded for the service, but no password or key", () => {
    const routes = {
      CLAUDE_CODE_USE_BEDROCK: "1",
      AWS_PROFILE: "work",
      OPENAI_BASE_URL: "https://gateway.example/v1",
      no_proxy: "localhost",
    };
    const secrets = {
      HTTPS_PROXY: "me:hunter2@proxy:80",
      ANTHROPIC_BASE_URL: "https://a.example/?key=1",
      AWS_SECRET_ACCESS_KEY: "x",
    };
    const { env } = planLaunch({ execPath: process.execPath, argv: [], env: { ...routes, ...secrets } }, "/home/dev");
    expect(env).toEqual({ HOME: "/home/dev", PATH: expect.any(String), ...routes });
  });

  it("says what the client was retrying after when it timed out", async () => {
    const { home, run } = setUp({ timeout: "4s" });
    home.write(
      "rows",
      `${JSON.stringify({ type: "system", subtype: "api_retry", error_status: 529, error: "overloaded" })}\n`,
    );
    home.write("ending", "sleep 60");
    const summary = "Timed out after 4s. Claude was still trying: API error 529 (overloaded)";
    expect(await run()).toMatchObject({ status: "timeout", summary });
  });

  it("keeps its slot through a dark wake, and the machine awake while it runs", async () => {
    const { home, answer } = setUp({ schedule: "* * * * *" });
    const wake = (parts) =>
      home.write("bin/pmset", `#!/bin/sh\necho Current System Capabilities are: ${parts}`, { mode: 0o755 });
    home.write("bin/caffeinate", '#!/bin/sh\necho $$ > ~/awake; shift; exec "$@"', { mode: 0o755 });
    answer({ result: "Done." }, "until [ -s ~/awake ]; do sleep 0.1; done; kill -0 $(cat ~/awake)");
    const tick = async () =>
      JSON.parse((await home.run(["tick", "--json"])).stdout).find(({ job }) => job === "triage");
    wake("CPU Network");
    expect(await tick()).toBeUndefined();
    wake("CPU Graphics Audio Network");
    expect(await tick()).toMatchObject({ status: "ok" });
    expect(() => process.kill(Number(home.read("awake")), 0)).toThrow("ESRCH");
  });

  it("is tried by the service's probe", async () => {
    const { home, answer } = setUp();
    answer(undefined, "exit 1");
    await home.run(["probe-vault"]);
    const { jobProblems } = JSON.parse(home.read(".local/state/agentcron/vault-probe.json"));
    expect(jobProblems).toBe("triage: `claude auth status` finds no login (exit code 1)");
  });

  it("keeps an excluded session from the vault and from every kind of notice", async () => {
    const { home, answer, run, notices } = setUp({ notify: true }, { exclude: ["~/app"] });
    const { summary } = await run();
    expect(summary).toBe(`Finished. Session ${ID} is excluded, so it has no note.`);
    expect(notices()[0].message).toBe(summary);
    expect(fs.existsSync(home.at("2ndBrain/Claude-sessions"))).toBe(false);
    answer(undefined, "echo error: cannot read payroll.csv >&2; exit 2");
    expect((await run()).summary).toBe("Claude exited with 2: see the job's log");
  });

  it("does not quote a failed context command in an excluded project", async () => {
    const { run } = setUp({ context: "cat payroll.csv" }, { exclude: ["~/app"] });
    expect((await run()).summary).toBe("The context command exited with 1: see the job's log");
  });

  it("does not quote the client's error if the session went on into an excluded folder", async () => {
    const { home, answer, run } = setUp({}, { exclude: ["~/secret"] });
    const row = { type: "user", sessionId: ID, uuid: "u2", cwd: home.at("secret"), message: { content: "Go on" } };
    fs.appendFileSync(home.at(`.claude/projects/app/${ID}.jsonl`), `${JSON.stringify(row)}\n`);
    answer(undefined, "echo error: cannot read payroll.csv >&2; exit 2");
    expect((await run()).summary).toBe("Claude exited with 2: see the job's log");
  });

  it("fails if the note cannot be saved, but does not pay for a retry", async () => {
    const { home, answer, run } = setUp({ retries: 2, retryDelay: "1ms" }, { sources: [] });
    answer({ result: "Done." }, "echo >> ~/calls");
    const summary = `Claude finished, but the note was not saved. Session ${ID} is in none of the config's sources. Fix that, then run: agentcron save ${ID}`;
    expect(await run()).toMatchObject({ status: "failed", summary });
    expect(home.read("calls")).toBe("\n");
  });

  it("says so if its notice reached nobody", async () => {
    const { run } = setUp({ notify: true }, { notify: { desktop: false, command: ["false"] } });
    expect(await run()).toMatchObject({ status: "ok", summary: expect.stringContaining("notice reached nobody") });
  });

  it("passes on the project's deny rules, and does not start if it cannot read them", async () => {
    const { home, run } = setUp();
    const file = home.write("app/.claude/settings.local.json", '{ "permissions": { "deny": [');
    expect((await run()).summary).toContain(`${file} is not valid JSON`);
    expect(fs.existsSync(home.at("call"))).toBe(false);
    const permissions = { deny: ["Read(.env)"], ask: ["Edit"], allow: ["Bash"] };
    home.write("app/.claude/settings.local.json", `\ufeff${JSON.stringify({ permissions })}\r\n`);
    await run();
    expect(home.read("call")).toContain("--disallowedTools=Read(.env) --disallowedTools=Edit --add-dir");
  });

  it("does not pay for a project's command that Claude would not load", async () => {
    const { home, run } = setUp({ text: "/triage urgent" });
    const file = home.write("app/.claude/commands/triage.md", "Sort the issues");
    expect(await run()).toMatchObject({ status: "failed", summary: expect.stringContaining(`\`file\` to ${file}`) });
    expect(fs.existsSync(home.at("call"))).toBe(false);
  });

  it.each([
    ["claude", "read", "--tools Read Bash", "This --tools could let the agent write"],
    ["claude", "read", "--tools=default", "This --tools could"],
    ["claude", "read", "--mcp-config a.json", "This --mcp-config could"],
    ["claude", "read", "--tools WebSearch,Read --allowedTools WebSearch --model small", undefined],
    ["claude", "edit", "--permission-mode bypassPermissions", undefined],
    ["claude", "edit", "--output-format=text", "With --output-format the job cannot follow"],
    ["codex", "read", "--cd ../other", "This --cd could"],
    ["codex", "read", "-sworkspace-write", "This -s could"],
    ["codex", "read", "--config=mcp_servers.a.enabled=true", "This --config could"],
    ["codex", "read", "-c model_reasoning_effort=low -m small", undefined],
    ["codex", "edit", "--ephemeral", "With --ephemeral"],
    ["claude", "read", "--allowedTools Bash(git log:*)", "This --allowedTools could"],
    ["claude", "read", "--allowedTools Read(a,b),WebFetch(domain:example.com)", undefined],
    ["claude", "edit", "--resume 1234", "Use the option `session` in place of --resume"],
    ["codex", "read", "resume --last", "Use the option `session` in place of resume"],
  ])("checks the args of %s under %s: %s", async (agent, allow, line, fault) => {
    const parsing = parseJobs({ a: { type: "prompt", agent, allow, text: "Hi", args: line.split(" ") } });
    if (fault) await expect(parsing).rejects.toThrow(`jobs.a.args: ${fault}`);
    else expect((await parsing).jobs.at(-1).options.args).toEqual(line.split(" "));
  });

  it.each([
    [{ is_error: true, subtype: "success", result: "Not logged in" }, "", "Claude failed: Not logged in"],
    [
      { is_error: true, subtype: "error_max_turns", errors: ["Too many turns"] },
      "exit 1",
      "Claude failed: Too many turns",
    ],
    [undefined, "echo error: unknown option >&2; exit 2", "Claude exited with 2: error: unknown option"],
    [undefined, "exit 9", "Claude exited with 9."],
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
    const { jobs } = await parseJobs({ usual: job, short: { ...job, timeout: "1m" } });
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
    expect(await checks({ ANTHROPIC_API_KEY: "x", CLAUDE_CODE_USE_VERTEX: "1" })).toEqual([
      "fail `claude` is not on the service's PATH.",
      "fail There is no folder ~/app for Claude to work in.",
      "warn This shell has CLAUDE_CODE_USE_VERTEX, but the service does not, so Claude may not reach its model.",
      "warn This shell has ANTHROPIC_API_KEY, but the service does not, so a scheduled Claude may have no login.",
    ]);
  });
});
