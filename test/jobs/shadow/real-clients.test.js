import { expect, it } from "vitest";
import { describeWithRealClients, startSandbox } from "../../support/real-clients.js";
import { jsonLines } from "../../support/watching.js";

const APPROVAL = /Do you want to proceed|Would you like to run/;
const CLIENTS = [
  { label: "Claude Code", client: "claude", args: [] },
  { label: "Codex", client: "codex", args: ["--no-daemon"] },
  { label: "Codex with its daemon", client: "codex", args: [] },
];

async function startWatch(box, pane, ...flags) {
  const process = box.run([
    "agentcron",
    "shadow",
    pane.id,
    "--skill",
    "greet",
    "--json",
    "--interval",
    // Shorter than the time by which a client's transcript lags behind its status, so that polls fall between.
    "20ms",
    ...flags,
  ]);
  let output = "";
  process.stdout.on("data", (chunk) => {
    output += chunk;
  });
  let errors = "";
  process.stderr.on("data", (chunk) => {
    errors += chunk;
  });
  const cycles = () => jsonLines(output.slice(0, output.lastIndexOf("\n") + 1));
  const until = (look) =>
    pane.until(look).catch((error) => {
      throw new Error(
        `${error.message}\n${withoutRepeats(output.replace(/"cycle":\d+,/g, "").split("\n")).join("\n")}${errors}`,
      );
    });
  const reaches = (wanted) =>
    until(() => Object.entries(wanted).every(([key, value]) => cycles().at(-1)?.[key] === value));
  await reaches({ activity: "idle" });
  return { ended: () => process.then(({ exitCode }) => exitCode), cycles, reaches, until };
}

const withoutRepeats = (values) => values.filter((value, index) => value !== values[index - 1]);

describeWithRealClients("watching the real clients", () => {
  it.each(CLIENTS)(
    "$label: working, a failed tool, approval and idle, each once, then its exit",
    { timeout: 300_000 },
    async ({ client, args }) => {
      const box = await startSandbox();
      const silent = "until [ -e go ]; do sleep 0.2; done; ls missing-file";
      box.write("proj/app/build.sh", silent);
      box.write(
        ".claude/settings.json",
        JSON.stringify({ permissions: { allow: ["Bash(sh:*)"], ask: ["Bash(touch:*)"] } }),
      );
      box.write(".codex/config.toml", box.read(".codex/config.toml").replace("danger-full-access", "read-only"));
      box.write(".codex/rules/default.rules", 'prefix_rule(pattern=["sh", "build.sh"], decision="allow")\n');
      box.script({
        "Say hello": [{ text: "Hello there." }],
        "Build it": [
          { tools: [["shell", "sh build.sh"]] },
          { tools: [["guarded", "touch guarded.txt"]] },
          { text: "Built." },
        ],
      });
      const pane = await box.openClient(client, { args });
      await pane.ask("Say hello");
      await pane.until(async () => (await box.run(["agentcron", "seq", "turns", pane.id])).exitCode === 0);
      const watch = await startWatch(box, pane);

      await pane.begin("Build it");
      await watch.until(() => watch.cycles().at(-1).cursor.last_seen_tool_call_id);
      // An hour without a word, as far as the transcript shows.
      await box.run([
        "find",
        "/home/dev/.claude/projects",
        "/home/dev/.codex/sessions",
        "-name",
        "*.jsonl",
        "-exec",
        "touch",
        "-d",
        "-1 hour",
        "{}",
        "+",
      ]);
      const seen = watch.cycles().length;
      await watch.until(() => watch.cycles().length > seen + 1);
      expect(watch.cycles().at(-1)).toMatchObject({ state: "running", activity: "working" });

      box.write("proj/app/go", "");
      await pane.waitFor(APPROVAL);
      await watch.reaches({ activity: "waiting", delta: "none" });
      const [listed] = JSON.parse((await box.run(["agentcron", "seq", "sessions", "--json"])).stdout);
      expect(listed).toMatchObject({ agent: client, activity: "waiting", pane: pane.id, project: "app" });
      await pane.keys("Enter");
      await pane.waitFor("Built.");
      await watch.reaches({ activity: "idle" });
      await pane.exit();

      expect(await watch.ended()).toBe(0);
      const cycles = watch.cycles();
      expect(withoutRepeats(cycles.map(({ activity, state }) => activity ?? state)).join(" ")).toMatch(
        /^idle working waiting (working )?idle stopped$/,
      );
      expect(cycles.filter(({ delta }) => delta === "tool_failed")).toHaveLength(1);
      expect(cycles.filter(({ finding }) => finding === "needs_user_approval")).toHaveLength(1);
      const afterTheTurn = cycles.slice(cycles.findLastIndex(({ activity }) => /working|waiting/.test(activity)) + 2);
      expect(afterTheTurn.filter(({ delta }) => delta.startsWith("tool_"))).toEqual([]);
      expect(box.list("2ndBrain/Shadow-reports")).toHaveLength(1);
    },
  );

  it.each(CLIENTS)(
    "$label: judges a turn as the model, and is killed in mid-command",
    { timeout: 300_000 },
    async ({ client, args }) => {
      const box = await startSandbox();
      box.answerSchemasWith({
        json: { finding: "aligned", interpretation: "It greets.", proposal: "", edits: [] },
      });
      const pane = await box.openClient(client, { args });
      await pane.ask(client === "claude" ? "/greet now" : "$greet now");
      const watch = await startWatch(box, pane, "--model", client, "--max-model-calls", "1");
      await watch.until(() => watch.cycles().some(({ finding }) => finding === "aligned"));
      await pane.begin("Run the slow command");
      await watch.reaches({ activity: "working" });
      await pane.crash();
      expect(await watch.ended()).toBe(0);
      expect(watch.cycles().at(-1)).toMatchObject({ state: "stopped", finding: "watched_session_stopped" });
      expect(box.read(box.list("2ndBrain/Shadow-reports")[0])).toContain("greet has been activated");
    },
  );

  it("says that Codex outside tmux gives no sign of waiting for approval", async () => {
    const box = await startSandbox();
    const pane = await box.openShell();
    // A client's own variables would lead to its server, as the watch's would.
    await pane.keys("unset TMUX TMUX_PANE", "Enter");
    await pane.start("codex", ["--no-daemon", "-s", "read-only"]);
    const { session } = await pane.begin("Run the guarded command");
    await pane.waitFor(APPROVAL);
    const env = { TMUX_TMPDIR: "/home/dev/proj" };
    const { stdout } = await box.run(["agentcron", "shadow", session, "--skill", "greet", "--once"], { env });
    expect(stdout).toMatch(/Tool pending: \w+, for .*\n- State: .*no sign of whether it waits for approval/);
  });
});
