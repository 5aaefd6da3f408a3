import fs from "node:fs";
import { expect, it } from "vitest";
import { until } from "../support/home.js";
import { describeNeeding } from "../support/needs.js";
import { startStay } from "../support/staying.js";
import { makeTmuxHome, sessionId } from "../support/tmux.js";
import { ClaudeTranscript } from "../support/transcripts.js";

const MINUTE_MS = 60_000;

describeNeeding(["linux", "tmux", "bash"], "an hour of a staying tick", () => {
  it("keeps its memory flat, and seldom starts Node", { timeout: 300_000 }, async () => {
    const home = makeTmuxHome();
    // A look loads its code when it is first due, so the hourly one must come early, whatever the time of day.
    const archive = { type: "archive", schedule: `${(new Date().getUTCMinutes() + 10) % 60} * * * *`, timezone: "UTC" };
    home.configure({ notify: { desktop: false }, jobs: { attention: { type: "attention" }, archive } });
    for (let count = 0; count < 200; count++) new ClaudeTranscript(home).prompt(`Task ${count}`).reply("Done.");
    new ClaudeTranscript(home, { id: sessionId(1) }).prompt("The live one").reply("Done.");
    await (await home.window()).startAgent("claude", 1);
    await home.run(["run", "session-save", "snapshot", "archive", "attention"]);
    // Every Node that the tick starts inherits this, and writes down its arguments.
    const recorder = home.write(
      "record.cjs",
      `require("fs").appendFileSync("${home.at("started")}", process.argv.slice(2).join(" ") + "\\n")`,
    );
    const startMs = Date.now();
    const stay = await startStay(home, startMs, { env: { MEASURE_MEMORY: "1" }, preload: `--require ${recorder}` });

    const bytes = [];
    for (let minute = 1; minute < 58; minute++) {
      await stay.moveTo(startMs + minute * MINUTE_MS);
      await until(() => fs.readFileSync(`/proc/${stay.child.pid}/task/${stay.child.pid}/children`, "utf8") === "");
      bytes.push(stay.liveMemory());
    }
    expect(stay.hasLeft()).toBe(false);
    // By the twentieth minute, every look has loaded its code.
    expect(Math.min(...bytes.slice(-5)) - Math.min(...bytes.slice(20, 25))).toBeLessThan(2 ** 20);
    // Of a hundred slots, one snapshot runs in full. On a busy machine, a look may also run out of time.
    const workers = home.read("started").match(/^run-attempt .*/gm);
    expect(workers).toContain("run-attempt snapshot");
    expect(workers.length).toBeLessThan(10);
  });
});
