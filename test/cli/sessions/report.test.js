import fs from "node:fs";
import path from "node:path";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { TERMINAL } from "../../../src/cli/sessions/report/layout.ts";
import { FIXTURES, makeHome } from "../../support/home.js";
import { describeNeeding } from "../../support/needs.js";
import { createSaver, readNotes } from "../../support/notes.js";
import { at } from "../../support/runner.js";
import { makeTmuxHome, sessionId } from "../../support/tmux.js";
import { ClaudeTranscript, CodexTranscript } from "../../support/transcripts.js";

const idOf = (letter) => `00000000-0000-4000-8000-${letter.repeat(12)}`;
const [ZIP, GONE] = [..."ab"].map(idOf);
/** Each reply of a `ClaudeTranscript` then costs a dollar. */
const prices = { "claude-test": { input: 1000, cacheRead: 500, output: 45_000 } };
const day = (date) => ["--since", date, "--until", date];
const MARCH = ["--since", "2026-03-01", "--until", "2026-03-31"];

function makeReporter(home = makeHome()) {
  home.configure({ prices });
  const report = async (...args) => (await home.run(["report", ...args])).stdout;
  return { ...home, report, rows: async (...args) => JSON.parse(await report(...args, "--json")) };
}

/** One session on two days and two branches, and one that is only a note. */
async function makeHistory() {
  const home = makeReporter();
  const zip = new ClaudeTranscript(home, { id: ZIP }).title("Zip error").prompt("Fix the zip error");
  const result = "[fix-zip 1a2b3c4] Close the [[archive]]";
  zip.at(Date.parse("2026-03-01T09:10:00Z")).tool("Bash", { command: "git commit -F message" }, { result });
  zip.reply("Closed the archive before reading it.");
  zip.at(Date.parse("2026-03-03T09:00:00Z")).prompt("Do the same for tar files");
  zip.tool("TodoWrite", { todos: [{ content: "Test large tar files", status: "pending" }] });
  zip.reply("Added the same fix for tar files.");
  const gone = new ClaudeTranscript(home, { id: GONE, cwd: "/home/dev/site", start: "2026-03-02T14:00:00Z" });
  gone.title("Slow build").prompt("Speed up the build").reply("Cached the hatchling zip step.");
  await createSaver(home, { settings: { prices } }).save();
  fs.rmSync(gone.file);
  return { ...home, zip, noteOf: (id) => readNotes(home).find(({ text }) => text.includes(`session_id: ${id}`)) };
}

describe("report", () => {
  it("tells of a day only what happened on it", async () => {
    const home = await makeHistory();
    expect(await home.report(...day("2026-03-01"))).toBe(`# Sessions on 2026-03-01

1 session, 10m, 1 commit, $2.00. Tokens: 2K in (1.8K cached), 20 out.

## app

- 09:00–09:10 **Zip error** (claude aaaaaaaa, 10m, $2.00)
  - “Closed the archive before reading it.”
  - 1 commit: “Close the \\[\\[archive\\]\\]”.

Costs are estimates at API list prices.`);
    const later = await home.report(...day("2026-03-03"));
    expect(later).toContain("\n  - “Added the same fix for tar files.”\n  - Open: “Test large tar files”\n");
    expect(later).not.toContain("commit");
  });

  it("tells a longer period by branch, and counts a note alone", async () => {
    const home = await makeHistory();
    expect(
      await home.report(...MARCH),
    ).toContain(`2 sessions, 10m, 1 commit, $5.00. Tokens: 5K in (4.5K cached), 50 out.

## app

1 session, 10m, 1 commit, $4.00.

- **fix-zip**: Zip error (aaaaaaaa)
  - 1 commit: “Close the \\[\\[archive\\]\\]”.
  - Open: “Test large tar files”

## site

1 session, 0m, $1.00.

- **main**: Slow build (bbbbbbbb)
  - “Cached the hatchling zip step.”
`);
  });

  it("has the note's numbers in JSON, with or without the transcript", async () => {
    const home = await makeHistory();
    const { minutes, commits, input_tokens, cached_tokens, output_tokens, cost_usd } = home.noteOf(ZIP).properties;
    const numbers = { session_id: ZIP, minutes, commits, input_tokens, cached_tokens, output_tokens, cost_usd };
    expect(await home.rows(...MARCH, "--project", "app")).toMatchObject([{ ...numbers, cost_usd: 4 }]);
    fs.rmSync(home.zip.file);
    expect(await home.rows(...MARCH, "--project", "app")).toMatchObject([numbers]);
  });

  it.each([
    ["day", { "2026-03-01": 2, "2026-03-02": 1, "2026-03-03": 2 }],
    ["branch", { "fix-zip": 4, main: 1 }],
    ["model", { "claude-test": 5 }],
  ])("gives totals by %s", async (by, costs) => {
    const rows = await (await makeHistory()).rows(...MARCH, "--by", by);
    expect(rows.map((row) => [row[by], row.cost_usd])).toEqual(Object.entries(costs));
  });

  it("splits work at the local midnight", async () => {
    const home = makeReporter();
    const late = new ClaudeTranscript(home, { start: "2026-03-01T18:24:00Z" }).prompt("Go on").reply("One.");
    late.at(Date.parse("2026-03-01T18:34:00Z")).reply("Two.");
    const { stdout } = await home.run(["report", ...MARCH, "--by", "day"], { env: { TZ: "Asia/Kolkata" } });
    expect(stdout).toContain(
      "| 2026-03-01 | 1 | 6m | 0 | 1K | 10 | $1.00 |\n| 2026-03-02 | 1 | 4m | 0 | 1K | 10 | $1.00 |",
    );
  });

  it("names a model with no price, and says where a total is too low", async () => {
    const home = makeReporter();
    new ClaudeTranscript(home).prompt("Explain it").reply("Coupons round down. ".repeat(50), { output: 1 });
    const codex = new CodexTranscript(home).row("turn_context", { model: "new-model" });
    codex.prompt("Write the docs").count({ total: 5, last: 5 });
    const text = await home.report(...day("2026-03-01"));
    expect(text).toMatch(
      /at least \$0\.\d\d\. Tokens: .* at least 6 out.*, unpriced\).*No price is known for new-model/s,
    );
    expect(await home.rows(...MARCH, "--agent", "codex")).toMatchObject([{ cost_usd: null }]);
  });

  it("counts each worker once, also if its session has gone", async () => {
    const home = makeReporter();
    const start = (meta) =>
      new CodexTranscript(home, { meta }).row("turn_context", { model: "gpt-5.4" }).prompt("Review the branch");
    const { id } = start().count({ total: 1000, last: 1000 });
    for (const parent_thread_id of [id, GONE]) start({ parent_thread_id }).count({ total: 1000, last: 1000 });
    expect(await home.rows(...MARCH)).toMatchObject([{ session_id: id, cost_usd: 0.08, output_tokens: 1000 }]);
    expect(await home.report(...MARCH)).toMatch(/^1 session, 0m, \$0\.12\..* 1 worker of sessions that have gone/ms);
  });

  it("counts the workers of a session that is only in the archive", async () => {
    const home = makeReporter();
    const { id, file } = new ClaudeTranscript(home).prompt("Look into it").reply("Done.");
    new ClaudeTranscript(home, { id: `${id}/subagents/agent-a1b2c3d` }).prompt("Look").reply("Looked.");
    await home.run(["run", "archive"]);
    fs.rmSync(path.dirname(file), { recursive: true });
    expect(await home.rows(...MARCH)).toMatchObject([{ cost_usd: 2 }]);
  });

  it("takes the outcome from a brief that somebody wrote, also by hand since the last save", async () => {
    const home = await makeHistory();
    home.noteOf(ZIP).edit((text) => text.replace(/^- Asked.*/m, "- Mended both formats."));
    expect(await home.report(...day("2026-03-03"))).toContain("\n  - Mended both formats.\n");
  });

  it("takes a note of the first release for the least that was spent", async () => {
    const home = makeReporter();
    fs.cpSync(path.join(FIXTURES, "stored/session-save/v1/vault"), home.at("2ndBrain"), { recursive: true });
    expect(await home.report("--since", "2026-03-01")).toMatch(/ at least [1-9]\S* out\./);
  });

  it("is of today by default, and leaves out what is excluded", async () => {
    const home = await makeHistory();
    const start = "2027-05-01T09:00:00.000Z";
    const { id } = new ClaudeTranscript(home, { start }).prompt("Start over").reply("Started.");
    new ClaudeTranscript(home, { start, cwd: "/home/dev/secret" }).prompt("Hide this").reply("Hidden.");
    home.configure({ exclude: ["/home/dev/secret"] });
    const { stdout } = await home.run(["report", "--json"], at("2027-05-01T12:00Z"));
    expect(JSON.parse(stdout)).toMatchObject([{ session_id: id }]);
  });

  it("hides a secret that the outcome only repeats", async () => {
    const home = makeReporter();
    const transcript = new ClaudeTranscript(home).prompt("Log in with DB_PASSWORD=Xk29fjQp0zLm41");
    transcript.reply("Logged in to the database with Xk29fjQp0zLm41 and fixed the schema.");
    expect(await home.report(...day("2026-03-01"))).toContain("database with [redacted] and");
  });

  it("opens with stopped agents, and runs that failed or left a branch", async () => {
    const home = makeReporter();
    const limit = { isApiErrorMessage: true, error: "rate_limit" };
    new ClaudeTranscript(home, { id: ZIP }).prompt("Fix the zip error").reply("You've hit your limit", limit);
    const jobs = `{ tidy: { run: () => ({ summary: "Done. agentcron/tidy-2026-03-01 +3 −1." }) },
      backup: { type: "command", run: "exit 3" }, fine: { type: "command", run: "true" } }`;
    const config = home.write("other.config.mjs", `export default { jobs: ${jobs} };`);
    await home.run(["--config", config, "run", "tidy", "backup", "fine"]);
    const text = await home.report("--config", config, "--since", "2026-03-01");
    expect(text.split("\n\n").slice(2, 4).join("\n").split("\n")).toEqual([
      "## Needs you",
      expect.stringMatching(/^- The job \*\*backup\*\* failed at .*3/),
      "- The job **tidy** left the branch agentcron/tidy-2026-03-01 (+3 −1)",
      "- **Fix the zip error** (app, claude aaaaaaaa): limited",
    ]);
  });

  it("names each branch's task, unless that is excluded by now", async () => {
    const home = await makeHistory();
    const notes = (await home.rows(...MARCH)).map(({ note }) => `~/${path.relative(home.at("."), note)}`);
    const said = notes.map((note, index) => `Done. agentcron/prompt +${index + 1} −0. ${note}`);
    const summary = ["It goes on. agentcron/prompt +9 −9.", ...said].join(" | ");
    const branches = async (exclude) => {
      const jobs = `{ night: { run: () => (${JSON.stringify({ summary })}) } }`;
      const config = home.write(
        `${exclude.length}.config.mjs`,
        `export default { exclude: ${JSON.stringify(exclude)}, jobs: ${jobs} };`,
      );
      await home.run(["--config", config, "run", "night"]);
      return (await home.report("--config", config, "--since", "2026-03-01")).match(/(?<=left the branch ).*/g);
    };
    const zip = "agentcron/prompt (+1 −0) for “Zip error”";
    expect(await branches([])).toEqual([zip, "agentcron/prompt (+2 −0) for “Slow build”"]);
    expect(await branches(["/home/dev/site"])).toEqual([zip, "agentcron/prompt (+2 −0)"]);
  });

  it("does not call a prompt that the user ran a job", async () => {
    const home = makeReporter();
    home.write("failing/claude", "#!/bin/sh\nexit 3", { mode: 0o755 });
    const env = { PATH: `${home.at("failing")}:${home.env.PATH}` };
    await home.run(["prompt", "Tidy up", "--agent", "claude", "--cwd", home.at("failing")], { env });
    expect(await home.report("--since", "2026-03-01")).toContain("- A prompt that you ran failed at ");
  });

  it("draws bars that fit a terminal", () => {
    vi.spyOn(process, "stdout", "get").mockReturnValue({ isTTY: true, columns: 30, hasColors: () => false });
    onTestFinished(() => vi.restoreAllMocks());
    const rows = [
      ["Branch", "Cost"],
      ["a-very-long-name-for-a-branch", "$10"],
      ["main", "$5"],
    ];
    expect(TERMINAL.table(rows, [10, 5]).split("\n")).toEqual([
      "Branch         Cost",
      "a-very-long-…   $10 ██████████",
      "main             $5 █████",
    ]);
  });
});

describeNeeding(["tmux"], "a report of today", () => {
  it("names an agent that has waited since before today", async () => {
    const home = makeTmuxHome();
    const pane = await (await home.window()).startAgent("claude", 1, { prefix: "STATUS=waiting" });
    new ClaudeTranscript(home, { id: sessionId(1), cwd: home.at("app") }).prompt("Drop the old table");
    expect(await home.succeed(["report"])).toMatch(
      new RegExp(`## Needs you\n\n- .*Drop the old table.*${pane.id}\\): waiting`),
    );
  });
});
