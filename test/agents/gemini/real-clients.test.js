import fs from "node:fs";
import { expect, it } from "vitest";
import { countIn, readNotes } from "../../support/notes.js";
import { describeWithRealClients, startSandbox } from "../../support/real-clients.js";

describeWithRealClients("the real Gemini CLI", () => {
  it("is followed through a question, a refusal and /clear, and resumes what it deleted", {
    timeout: 600_000,
  }, async () => {
    const box = await startSandbox();
    box.script({ "Ask me": [{ tools: [["question", "Which colour?"]] }, { text: "Noted." }] });
    const agentcron = async (...args) => (await box.run(["agentcron", ...args], { reject: true })).stdout;
    const pane = await box.openClient("gemini", { args: ["--approval-mode", "default"] });
    const untilRow = (wanted) =>
      pane.until(async () => {
        const [row] = JSON.parse(await agentcron("snapshot", "--json")).rows;
        return Object.entries(wanted).every(([key, value]) => row[key] === value) && row;
      });
    await untilRow({ tool: "gemini", command: "gemini", session_id: null });

    await pane.begin("Ask me");
    await pane.waitFor("Blue");
    const { session_id: first } = await untilRow({ match: "guess", was: "waiting" });
    await pane.keys("Enter");
    await pane.waitFor("Noted.");
    await pane.begin("Run the guarded command");
    await untilRow({ was: "waiting" });
    await pane.keys("Escape");
    await untilRow({ was: "idle" });
    await pane.begin("Write a long story");
    await untilRow({ was: "working" });
    await pane.keys("Escape");
    await untilRow({ was: "idle" });
    await pane.keys("C-u");
    await pane.ask("What is the capital of France?");
    await agentcron("save", pane.id);
    const [{ transcript, properties }] = readNotes(box);
    expect(transcript).toMatch(/Which colour\?.*\nRed\n.*guarded\.txt.*\(denied\).*Write a long story.*Paris\./s);
    expect([properties.session_id, countIn(transcript, "Rewound")]).toEqual([first, 0]);

    await pane.type("/clear");
    await untilRow({ command: "gemini", session_id: null });
    await pane.ask("What is 2 + 2?");
    expect((await untilRow({ was: "idle" })).session_id).toMatch(new RegExp(`^(?!${first})[\\w-]{36}$`));
    await pane.exit();

    // Gemini goes by the times inside the file.
    const file = box.list(".gemini/tmp").find((name) => name.endsWith(`-${first.slice(0, 8)}.jsonl`));
    box.write(file, box.read(file).replace(/"20\d\d-(?=\d\d-\d\dT)/g, '"2020-'));
    await agentcron("run", "archive");
    await box.run(["gemini"], { input: "What is 2 + 2?", reject: true });
    expect(fs.existsSync(box.at(file))).toBe(false);
    for (const name of [".gemini/tmp", ".gemini/history", ".gemini/projects.json"]) {
      fs.rmSync(box.at(name), { recursive: true, force: true });
    }
    await pane.keys("-l", `cd /; clear; agentcron resume ${first}\n`);
    await pane.waitFor(/Paris\..*Type your message/s);
    expect(JSON.stringify((await pane.ask("And the capital of Italy?")).inputs)).toContain("capital of France");
    await untilRow({ command: `gemini --resume ${first}`, was: "idle" });
    expect(box.read(file)).toContain("Rome.");
  });
});
