import { expect, it } from "vitest";
import { countIn, readNotes } from "../../support/notes.js";
import { describeWithRealClients, startSandbox } from "../../support/real-clients.js";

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
});
