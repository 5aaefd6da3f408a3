import { setTimeout as sleep } from "node:timers/promises";
import { expect, it } from "vitest";
import { countIn, readNotes } from "../../support/notes.js";
import { describeWithRealClients, startSandbox } from "../../support/real-clients.js";

describeWithRealClients("the real Copilot CLI", () => {
  it("is followed and saved through a question, a refusal, a rewind, /clear and resume", {
    timeout: 600_000,
  }, async () => {
    const box = await startSandbox();
    box.script({ "Ask me": [{ tools: [["question", "Which colour?"]] }, { text: "Noted." }] });
    const agentcron = async (...args) => (await box.run(["agentcron", ...args], { reject: true })).stdout;
    const pane = await box.openClient("copilot", { args: ["--allow-tool=write"] });
    const untilRow = (wanted) =>
      pane.until(async () => {
        const [row] = JSON.parse(await agentcron("snapshot", "--json")).rows;
        return Object.entries(wanted).every(([key, value]) => row[key] === value) && row;
      });
    await untilRow({ tool: "copilot", command: "copilot", session_id: null });

    await pane.begin("Ask me");
    const { session_id: first } = await untilRow({ match: "exact", was: "waiting" });
    await pane.waitFor("Blue");
    await pane.keys("Enter");
    await pane.waitFor("Noted.");
    await pane.begin("Run the guarded command");
    await untilRow({ was: "waiting" });
    await pane.waitFor("Do you want to run");
    await pane.keys("Escape");
    await untilRow({ was: "idle" });

    await pane.begin("Run the guarded command");
    await pane.waitFor("Do you want to run");
    await pane.until(async () => {
      await pane.keys("Down");
      await sleep(500);
      return (await pane.screen()).includes("❯ 3.");
    });
    await pane.type("Leave that file alone");
    await untilRow({ was: "idle" });

    await pane.ask("What is the capital of France?");
    await untilRow({ was: "idle" });
    await agentcron("save", pane.id);
    await pane.type("/rewind");
    await pane.waitFor("Rewind to a previous point");
    await pane.keys("Enter");
    await pane.waitFor("Conversation only");
    await pane.keys("Enter");
    await pane.waitFor("Rewound");
    await pane.keys("C-u");
    await pane.ask("And the capital of Italy?");
    await agentcron("save", pane.id);
    const [{ transcript }] = readNotes(box);
    expect(transcript).toMatch(
      /Which colour\?.*\nRed\n.*guarded\.txt.*\(denied\).*\(denied\).*Paris\..*Rewound.*Rome\./s,
    );
    expect(["Paris.", "\nLeave that file alone\n", "Rewound"].map((text) => countIn(transcript, text))).toEqual([
      1, 1, 1,
    ]);

    await pane.type("/clear");
    await untilRow({ command: "copilot", session_id: null });
    await pane.exit();
    await pane.keys("-l", `cd /; clear; agentcron resume ${first}\n`);
    await pane.waitFor("Rome.");
    await untilRow({ command: `copilot --resume=${first}` });
  });
});
