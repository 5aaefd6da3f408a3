import { expect, it } from "vitest";
import { until } from "../../support/home.js";
import { countIn, readNotes } from "../../support/notes.js";
import { describeWithRealClients, OPENCODE_2, startSandbox } from "../../support/real-clients.js";

describeWithRealClients("the real OpenCode", () => {
  it("is followed and saved through a refusal, an interruption, /undo and /new", { timeout: 600_000 }, async () => {
    const box = await startSandbox();
    box.script({ "Work for long": [{ text: "Starting.", tools: [["shell", "sleep 900"]] }] });
    const agentcron = async (...args) => (await box.run(["agentcron", ...args], { reject: true })).stdout;
    const pane = await box.openClient("opencode");
    const untilRow = (wanted) =>
      pane.until(async () => {
        const [row] = JSON.parse(await agentcron("snapshot", "--json")).rows;
        return Object.entries(wanted).every(([key, value]) => row[key] === value);
      });
    await untilRow({ tool: "opencode", command: "opencode", session_id: null });

    const { session } = await pane.begin("Run the guarded command");
    await pane.waitFor("Permission required");
    await untilRow({ command: `opencode --session ${session}`, match: "title", was: "waiting" });
    await pane.keys("Escape");
    await untilRow({ was: "idle" });

    await pane.begin("Work for long");
    await pane.until(async () => (await box.run(["pgrep", "-fx", "sleep 900"])).exitCode === 0);
    await untilRow({ was: "working" });
    await agentcron("save", pane.id);
    await pane.keys("Escape");
    await pane.waitFor("again to interrupt");
    await pane.keys("Escape");
    await untilRow({ was: "idle" });

    await pane.ask("What is the capital of France?");
    await untilRow({ was: "idle" });
    await agentcron("save", pane.id);
    await pane.type("/undo");
    await pane.waitFor("message reverted");
    await pane.keys("C-u");
    await pane.ask("And the capital of Italy?");
    await untilRow({ was: "idle" });
    await agentcron("save", pane.id);
    const [{ transcript }] = readNotes(box);
    expect(transcript).toMatch(/guarded\.txt.*\(denied\).*sleep 900.*\(interrupted\).*Paris\..*Rewound.*Rome\./s);
    expect(["Paris.", "Starting.", "Rewound"].map((text) => countIn(transcript, text))).toEqual([1, 1, 1]);

    await pane.type("/new");
    await untilRow({ command: "opencode", session_id: null });
  });

  it("goes on in one note after the upgrade to version 2, which is restored and resumed", {
    timeout: 600_000,
  }, async () => {
    const box = await startSandbox();
    box.script({ "Make a marker": [{ text: "This needs approval.", tools: [["version2Shell", "touch marker"]] }] });
    const agentcron = async (...args) => (await box.run(["agentcron", ...args], { reject: true })).stdout;
    const first = await box.openClient("opencode");
    const { session } = await first.ask("What is the capital of France?");
    await first.exit();
    await agentcron("save", session);

    const path = `export PATH=${OPENCODE_2}:$PATH`;
    box.write(".tmux.conf", `set -g default-command '${path}; exec bash --norc'\nset -g default-size 150x40\n`);
    await box.tmux("source-file", "/home/dev/.tmux.conf");
    const pane = await box.openShell({ session: "work" });
    await pane.keys("-l", `agentcron resume ${session}\n`);
    await pane.waitFor("Paris.");
    await pane.ask("And the capital of Italy?");
    const untilRow = (wanted) =>
      pane.until(async () => {
        const row = JSON.parse(await agentcron("snapshot", "--json")).rows.find(({ tool }) => tool === "opencode");
        return Object.entries(wanted).every(([key, value]) => row?.[key] === value);
      });
    await untilRow({ command: `opencode --session ${session}`, match: "title", was: "idle" });
    await pane.begin("Make a marker");
    await untilRow({ was: "waiting" });
    expect(await agentcron("sessions")).toMatch(/waiting.*Scripted title/);
    await pane.keys("Escape");
    await untilRow({ was: "idle" });

    await agentcron("save", session);
    const notes = readNotes(box);
    expect(notes).toHaveLength(1);
    expect(notes[0].transcript.match(/Paris|Rome|\[→ .*/g)).toEqual([
      "Paris",
      "Rome",
      "[→ shell: touch marker] (denied)",
    ]);
    expect(await agentcron("search", "Rome")).toContain("Scripted title");
    expect(await agentcron("seq", "session-prompts", session)).toContain("Make a marker");

    await box.tmux("kill-server");
    await until(async () => (await box.run(["pgrep", "-f", `opencode --session ${session}`])).exitCode === 1);
    await box.run(["agentcron", "restore", "--go"]);
    await box.pane("work:").waitFor("Rome.");
  });
});
