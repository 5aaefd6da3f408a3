import { setTimeout as sleep } from "node:timers/promises";
import { expect, it } from "vitest";
import { describeWithRealClients, startSandbox } from "../../support/real-clients.js";

const MENU = "Stop and wait for limit to reset";
const LIMIT = /hit your .*limit/;

describeWithRealClients("keep-going", () => {
  it("makes each agent go on once after its limit, also across a restore", { timeout: 600_000 }, async () => {
    const box = await startSandbox();
    box.subscribe();
    box.configure({
      notify: { desktop: false, command: ["sh", "-c", "cat >>~/notified"] },
      jobs: { "keep-going": { type: "keep-going" } },
    });
    // The scripted model gives every thread the same name.
    box.write(
      ".codex/config.toml",
      `tui.terminal_title = ["activity", "thread-id"]\n${box.read(".codex/config.toml")}`,
    );
    const limit = { seconds: 6, weekly: true };
    box.script({ "First task": [{ limit, text: "First done." }], "Second task": [{ limit, text: "Second done." }] });
    const agentcron = async (...words) => (await box.run(["agentcron", ...words], { reject: true })).stdout;
    const sentTo = (id) => {
      const { inputs } = box.ledger().findLast(({ kind, session }) => kind === "turn" && session === id);
      return inputs.filter(({ text }) => text?.includes("Go on.")).length;
    };
    const untilReset = () =>
      sleep(Math.max(...box.ledger().map((entry) => entry.limit?.resetsAt ?? 0)) * 1000 - Date.now() + 100);
    await agentcron("run", "keep-going");

    // The client also shows its menu when the reset is days away, which a test cannot wait for.
    const atMenu = await box.openClient("claude", { args: ["--settings", '{"autoContinueAtUsageLimit":false}'] });
    const panes = [atMenu, ...(await Promise.all(["codex", "claude", "claude"].map((name) => box.openClient(name))))];
    const [, codex, waiting, cancelled] = panes;
    const ids = [];
    for (const pane of panes) ids.push((await pane.begin("First task")).session);
    await Promise.all([atMenu.waitFor(MENU), codex.waitFor(LIMIT), cancelled.waitFor(/continu\w+ automatically/i)]);
    await cancelled.keys("Escape");
    await cancelled.waitFor("cancelled");
    expect(await agentcron("sessions", "--count")).toBe("4 limited");
    expect((await agentcron("sessions")).match(/^limited %\d .* until \d\d:\d\d, then goes on$/gm)).toHaveLength(3);

    await untilReset();
    await agentcron("run", "keep-going");
    await Promise.all([atMenu, codex].map((pane) => pane.waitFor("First done.")));
    await agentcron("run", "keep-going");
    expect(ids.map(sentTo)).toEqual([1, 1, 0, 0]);

    // A restored Claude still says that it will go on by itself, and never does.
    for (const pane of [codex, waiting]) await pane.begin("Second task");
    await codex.until(async () => (await agentcron("sessions", "--count")) === "3 limited");
    await agentcron("snapshot");
    await box.tmux("kill-server");
    await codex.until(async () => (await agentcron("sessions", "--live", "--json")) === "[]");
    await agentcron("restore", "--go");
    await untilReset();
    const finished = () => box.ledger().filter((entry) => entry.text === "Second done." && !entry.limit);
    await codex.until(async () => (await agentcron("run", "keep-going")) && finished().length >= 2);
    await agentcron("run", "keep-going");
    expect(ids.map(sentTo)).toEqual([1, 2, 1, 0]);
    expect(box.read("notified").match(/was told \\"Go on.\\" after its limit \(1 of 3\)/g)).toHaveLength(4);

    await agentcron("save", ids[0]);
    const note = box.read(box.list("2ndBrain").find((name) => name.endsWith(".md")));
    expect(note).toMatch(/Stopped by a usage limit until .*\*Sent by agentcron:\*\n\nGo on\.\n\n---.*First done\./s);
  });
});
