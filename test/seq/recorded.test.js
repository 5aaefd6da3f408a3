import { execa } from "execa";
import { describe, expect, it } from "vitest";
import { BIN, makeHome } from "../support/home.js";
import { EXPECTED, storedMessages } from "../support/sessions.js";
import { CodexTranscript } from "../support/transcripts.js";
import { jsonLines } from "../support/watching.js";

const STATUSES = { ok: "completed", pending: "unresolved" };
const recorded = (tool, scenario) => EXPECTED.findLast((one) => one.tool === tool && one.scenario === scenario);

async function seq(home, ...args) {
  const { stdout, stderr, exitCode } = await home.run(["seq", ...args, "--format", "json"]);
  expect({ stderr, exitCode }).toEqual({ stderr: "", exitCode: 0 });
  return JSON.parse(stdout);
}

/** The command that the scripted model asked for, in any client's dialect. */
function commandOf({ input }) {
  if (typeof input === "string") return /exec_command\(\{"cmd":"(.*?)"/.exec(input)?.[1] ?? null;
  if (Array.isArray(input.command)) return input.command[0] === "bash" ? input.command[2] : null;
  return input.command ?? input.cmd ?? null;
}

describe("seq on the recorded sessions", () => {
  it("gives every tool call with its command and outcome, also inside Codex's exec calls", async () => {
    const rows = await seq(makeHome({ recorded: true }), "session-tooling");
    for (const { id, toolCalls } of EXPECTED) {
      const own = rows.filter((row) => row.session_id === id);
      expect(
        own.map((row) => [row.call_id, row.command_text, row.lifecycle_status]),
        id,
      ).toEqual(toolCalls.map((call) => [call.id, commandOf(call), STATUSES[call.outcome] ?? call.outcome]));
    }
  });

  it("gives every message of the live conversation", async () => {
    const home = makeHome({ recorded: true });
    const rows = await seq(home, "session-prompts", "--roles", "user,assistant");
    for (const session of EXPECTED) {
      const own = rows.filter((row) => row.path === home.at(session.files.at(-1)));
      const pairs = (messages) => messages.map(({ role, text }) => [role, text.trim()]);
      expect(pairs(own), session.id).toEqual(pairs(storedMessages(session)));
    }
  });

  it("lists the 27 sessions as stopped, despite the pid files that a kill left", async () => {
    const rows = await seq(makeHome({ recorded: true }), "sessions");
    const byId = (a, b) => a[0].localeCompare(b[0]);
    expect(rows.map((row) => [row.session_id, row.state, row.title]).sort(byId)).toEqual(
      EXPECTED.map(({ id, title, messages }) => [id, "stopped", title ?? messages[0].text]).sort(byId),
    );
  });

  it("lists them as `agentcron sessions` does, also where the client recorded the repository's name", async () => {
    const home = makeHome({ recorded: true });
    new CodexTranscript(home, { meta: { git: { repository_url: "git@example.com:dev/shop.git" } } }).prompt("Go");
    const shared = ({ session_id, state, project, cwd, title }) => ({ session_id, state, project, cwd, title });
    const listed = JSON.parse((await home.run(["sessions", "--json"])).stdout);
    expect(listed.map(({ project }) => project)).toContain("shop");
    expect((await seq(home, "sessions")).map(shared)).toEqual(listed.map(shared));
  });

  describe.each(["claude", "codex"])("of %s", (tool) => {
    const tools = recorded(tool, "tools-interrupts-error-rename");
    const delegating = recorded(tool, "worker-skills-image-queue");

    it("gives the skill's activations and the worker", async () => {
      const home = makeHome({ recorded: true });
      const blocks = await seq(home, "skill-blocks", delegating.id, "--skill", "$greet", "--history", "all");
      expect(blocks.map(({ skill }) => skill)).toEqual(tool === "claude" ? ["greet", "greet"] : ["greet"]);
      expect(await seq(home, "skill-blocks", delegating.id, "--skill", "gree")).toEqual([]);

      const edges = await seq(home, "session-graph", delegating.id);
      const worker_path = home.at(delegating.worker.files[0]);
      expect(edges).toMatchObject([
        { worker_session_id: delegating.worker.id, worker_status: "completed", worker_path },
      ]);
      expect(await seq(home, "tool-lifecycle", "--path", worker_path)).toMatchObject([{ command_text: "ls" }]);
      const { stdout } = await home.run(["seq", "session-graph", delegating.id, "--format", "dot"]);
      expect(stdout).toContain(`"${delegating.id}" -> "${delegating.worker.id}"`);
    });

    it("says how each turn ended, and counts failures", async () => {
      const home = makeHome({ recorded: true });
      const statuses = async (id) => (await seq(home, "turns", id)).map(({ status }) => status);
      expect(await statuses(tools.id)).toEqual(["error", "aborted", "aborted", "complete"]);
      expect(await statuses(recorded(tool, "killed-mid-tool").id)).toEqual(["aborted"]);
      expect(await statuses(recorded(tool, "cleared-rewind-compact").id)).toEqual([
        "complete",
        "complete",
        "rewound",
        "complete",
      ]);
      const groups = await seq(home, "session-tooling", tools.id, "--summary");
      expect(groups.filter((group) => group.error_count > 0)).toMatchObject([{ group_key: "ls", count: 1 }]);
    });

    it("keeps the newest rows under --limit", async () => {
      const home = makeHome({ recorded: true });
      const limited = async (surface, column) =>
        (await seq(home, surface, tools.id, "--limit", "2")).map((row) => row[column]);
      const [write, sleep] = tools.toolCalls.slice(-2).map(({ id }) => id);
      expect(await limited("session-prompts", "text")).toEqual(["Write a long story", "Trigger an API error"]);
      expect(await limited("turns", "turn_index")).toEqual([4, 3]);
      expect(await limited("tool-lifecycle", "call_id")).toEqual([sleep, write]);
      expect(await limited("session-tooling", "call_id")).toEqual([write, sleep]);
      expect(await limited("tool-search", "command_text")).toEqual(["sleep 20", null]);
    });

    it("answers the command lines of the shadow skill as they are written", async () => {
      const home = makeHome({ recorded: true });
      const byId = `--root ~/.codex/sessions --session-id ${delegating.id}`;
      const byPath = `--path ${delegating.files[0]}`;
      const lines = {
        [`session-detail ${byPath} --format markdown`]: /^# Mock title.*\n\n- session_id: /,
        [`turns ${byPath} --format table`]: /^started_at +duration_ms +status +turn_index .*\n-+ /,
        [`tool-lifecycle ${byPath} --format table`]: /exec_command .* sleep 4 /,
        [`session-detail ${byId} --format markdown`]: /## Turn 1 \(complete\)\n\n- user: Delegate to a worker/,
        [`turns ${byId} --format table`]: /What is the capital of France\? +Paris\./,
        [`tool-lifecycle ${byId} --format table`]: /spawn_agent/,
        [`session-tooling ${byId} --summary --group-by executable --format table`]: /^sleep +1 +0 +0 +\d+$/m,
        [`session-prompts ${byId} --roles user,assistant --strip-skill-blocks --limit 100 --format jsonl`]:
          /"Paris\."}$/,
        [`session-prompts ${byId} --roles assistant --limit 1 --format jsonl`]: /^{.*"Paris\."}$/,
        [`tool-search ${byId} --contains "SLEEP" --mode summary --group-by command --limit 20 --format table`]:
          /^sleep 4 +1 +1 /m,
        [`tool-search ${byId} --contains "sleep" --mode rows --format table`]: /^timestamp .*\n.*\n.*sleep 4.*$/,
        [`skill-blocks ${byId} --skill greet --history latest --format json`]: /"block_text": .*Greet the user warmly/,
      };
      for (const [line, answer] of Object.entries(lines)) {
        const options = { cwd: home.dir, env: home.env, extendEnv: false };
        const { stdout } = await execa("sh", ["-c", `"$0" "$1" seq ${line}`, process.execPath, BIN], options);
        expect(stdout, line).toMatch(answer);
      }
    });
  });

  it("gives the same columns in every format", async () => {
    const home = makeHome({ recorded: true });
    const print = async (format) => (await home.run(["seq", "tool-search", "--format", format])).stdout;
    const columns = Object.keys(jsonLines(await print("jsonl"))[0]);
    expect((await print("table")).split("\n")[0].split(/ +/)).toEqual(columns);
    expect((await print("csv")).split("\n")[0].split(",")).toEqual(columns);
  });
});
