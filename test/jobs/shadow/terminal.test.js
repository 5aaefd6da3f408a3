import { describe, expect, it } from "vitest";
import { EventLines } from "../../../jobs/shadow/report/event-lines.ts";
import { holdSession, makeWatchedHome, readAll } from "../../support/watching.js";

/** Runs a watch whose stdout passes for a terminal, and gives its lines without their times. */
async function onTerminal({ home, session }, ...flags) {
  const env = { NODE_OPTIONS: `--require "${home.write("tty.cjs", "process.stdout.isTTY = true;")}"` };
  const { stdout } = await home.run(["shadow", session.id, "--skill", "greet", ...flags], { env });
  return stdout.split("\n").map((line) => line.replace(/^\d\d:\d\d:\d\d {2}/, "* "));
}

describe("a watch on a terminal", () => {
  it("prints one line for each event, naming the program that failed or waits but not its arguments", async () => {
    const watched = makeWatchedHome();
    const { home, session, reports } = watched;
    session.prompt("Go").tool("Bash", { command: "ls" });
    session.tool(
      "Bash",
      { command: "cd web && CI=1 /opt/bin/pytest private" },
      { failed: true, result: "Exit code 2" },
    );
    session.tool("Bash", { command: "npm publish private" }, { pending: true });
    const client = await holdSession(home, session.id, "waiting");
    expect(await onTerminal(watched, "--max-cycles", "3", "--interval", "1ms")).toEqual([
      `Watching ${session.id.slice(-8)} through greet in propose mode, by rules only.`,
      "* Turn 1 began.",
      "* Bash (pytest) failed with exit 2.",
      "* Waits for approval: Bash (npm).",
      "* Ended because --max-cycles was reached.",
      expect.stringMatching(/^Saved: ~\/2ndBrain\/Shadow-reports\//),
    ]);
    expect(readAll(reports())).toContain("- tool_failed: 1 tool call failed.");
    expect(readAll([...reports(), watched.watchFile()])).not.toMatch(/tooling_gap|pytest|npm/);

    expect((await onTerminal(watched, "--once")).slice(1)).toEqual(["* The session is running (waiting)."]);
    await client.kill();
    expect((await onTerminal(watched))[1]).toBe("* The session has stopped: its client has gone, leaving a turn open.");
  });

  it("shows only the end of a long history, and a model's finding with its proposal", async () => {
    const watched = makeWatchedHome();
    for (let turn = 0; turn < 30; turn++) watched.session.prompt("Go").reply("Done");
    watched.answer({ finding: "workflow_gap", interpretation: "It never greeted.", proposal: "Greet\nfirst." });
    const lines = await onTerminal(watched);
    expect(lines).toHaveLength(16);
    expect(lines[1]).toBe("(50 earlier events left out)");
    expect(lines.slice(11, 14)).toEqual([
      "* Turn 30 ended.",
      "* The model finds workflow_gap: It never greeted.",
      "* It proposes: Greet first.",
    ]);
  });

  it("says once why no model is asked, and leaves a model's failure to stderr", () => {
    const watch = { terms: {} };
    const lines = new EventLines(watch, String);
    const take = (remark) => lines.take(watch, { seen: { poll: {} }, findings: [], done: [], remark }).join();
    expect(take("Rules only.")).toContain("Rules only.");
    expect([take("Rules only."), take("The model gave no opinion: 401")]).toEqual(["", ""]);
  });

  it("quotes a redacted command with --raw-excerpts, and prints the full reports with --verbose", async () => {
    const watched = makeWatchedHome();
    const command = `deploy --token ghp_${"a1B2c3D4e5F6".repeat(3)}`;
    watched.session.prompt("Go").tool("Bash", { command }, { failed: true }).reply("Done");
    expect(await onTerminal(watched, "--dry-run", "--raw-excerpts")).toContain(
      "* Bash (deploy --token [redacted]) failed.",
    );
    const verbose = await onTerminal(watched, "--dry-run", "--verbose");
    expect(verbose).toContain("Cycle cursor:");
    expect(verbose.join("\n")).toBe((await watched.shadow("--dry-run")).stdout);
  });
});
