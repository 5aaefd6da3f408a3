import { setTimeout as sleep } from "node:timers/promises";
import { expect, it } from "vitest";
import { until } from "../../support/home.js";
import { describeWithRealClients, startSandbox } from "../../support/real-clients.js";
import { jsonLines } from "../../support/watching.js";

const SLOW = { timeout: 400_000 };
const APPROVAL = /Do you want to proceed|Would you like to run/;

async function agentcron(box, ...args) {
  return JSON.parse((await box.run(["agentcron", ...args, "--json"], { reject: true })).stdout);
}

/** The sandbox has its own process table, so these patterns reach only its clients. */
async function reboot(box) {
  const findClients = async () => (await box.run(["pgrep", "-f", "claude|codex"])).stdout.split("\n").filter(Boolean);
  await box.tmux("kill-server");
  await until(async () => {
    const pids = await findClients();
    if (pids.length > 0) await box.run(["kill", "-KILL", ...pids]);
    return pids.length === 0;
  });
}

describeWithRealClients("Claude Code's background sessions", () => {
  it("are followed past the Left key by snapshot, restore and shadow, and `claude attach` returns", SLOW, async () => {
    const box = await startSandbox();
    const pane = await box.openClient("claude");
    const { session: oldId } = await pane.ask("What is 2 + 2?");
    await box.run(["agentcron", "snapshot", "--output", "/home/dev/before.json"], { reject: true });
    const watching = box.run(["agentcron", "shadow", oldId, "--skill", "greet", "--json", "--interval", "300ms"]);
    let watched = "";
    watching.stdout.on("data", (chunk) => {
      watched += chunk;
    });
    await until(() => watched.includes("running"));

    await pane.keys("Left");
    await pane.waitFor("moved to the background");
    await sleep(1000);
    await pane.keys("Enter");
    await pane.waitFor("← for agents");
    const { session: newId } = await pane.ask("Run the failing command");
    expect(newId).not.toBe(oldId);
    await pane.until(() => watched.includes("tool_failed"));
    expect(
      jsonLines(watched.slice(0, watched.lastIndexOf("\n") + 1)).filter(({ state }) => state !== "running"),
    ).toEqual([]);

    const started = await box.run(["claude", "--bg", "--name", "Geography", "What is the capital of France?"]);
    const attached = await box.openShell();
    await attached.keys("-l", `${/claude attach \w+/.exec(started.stdout)[0]}\n`);
    await attached.waitFor("Paris.");
    const { session: attachedId } = box.ledger().findLast(({ text }) => text === "Paris.");
    const { rows } = await agentcron(box, "snapshot");
    expect(rows.map(({ session_id, match }) => [session_id, match])).toEqual([
      [newId, "exact"],
      [attachedId, "exact"],
    ]);

    // The background processes outlive a tmux server, but not a reboot.
    for (const end of [() => box.tmux("kill-server"), () => reboot(box)]) {
      await end();
      await until(async () => (await box.run(["pgrep", "-f", "^claude --|claude(.exe)? attach"])).exitCode === 1);
      expect((await agentcron(box, "restore", "--go")).rows).toMatchObject([
        { reason: "resumed" },
        { reason: "resumed" },
      ]);
      await box.pane("main:0").waitFor("The command failed.");
      await box.pane("main:1").waitFor("Paris.");
      expect((await agentcron(box, "snapshot")).rows.map(({ session_id }) => session_id)).toEqual([newId, attachedId]);
    }

    await reboot(box);
    expect((await agentcron(box, "restore", "/home/dev/before.json", "--go")).rows).toMatchObject([
      { command: `claude --resume ${newId}`, reason: "resumed" },
    ]);
    await box.pane("main:0").waitFor("The command failed.");
  });
});

describeWithRealClients("restore --go --continue", () => {
  it.each([
    { client: "claude", args: [] },
    { client: "codex", args: ["-s", "read-only"] },
  ])("makes a working $client go on, and approves nothing for a waiting one", SLOW, async ({ client, args }) => {
    const box = await startSandbox();
    box.script({
      "Work for long": [{ text: "Starting.", tools: [["shell", "sleep 900"]] }, { tools: [["shell", "sleep 900"]] }],
      "A restart cut off": [{ text: "Going on." }],
    });
    // The scripted model gives every thread the same name.
    box.write(
      ".codex/config.toml",
      `tui.terminal_title = ["activity", "thread-id"]\n${box.read(".codex/config.toml")}`,
    );
    const [working, waiting] = [await box.openClient(client), await box.openClient(client, { args })];
    await waiting.begin("Run the guarded command");
    await waiting.waitFor(APPROVAL);
    const { session } = await working.begin("Work for long");
    await working.waitFor("sleep 900");
    await agentcron(box, "snapshot");
    await reboot(box);
    const requestsBefore = box.ledger().length;

    expect((await agentcron(box, "restore", "--go", "--continue")).rows).toMatchObject([
      {
        title: expect.stringMatching(/^(Scripted title|Work for long)$/),
        was: "working",
        reason: "resumed; told to go on",
      },
      { title: expect.stringMatching(/^(Scripted title|Run the guarded command)$/), was: "waiting", reason: "resumed" },
    ]);
    await box.pane("main:0").waitFor("Going on.");
    await box.pane("main:1").waitFor("Run the guarded command");
    const turns = box
      .ledger()
      .slice(requestsBefore)
      .filter(({ kind }) => kind === "turn");
    expect(turns.map((turn) => [turn.session, turn.prompt])).toEqual([[session, "A restart cut off"]]);
    expect(box.list("proj/app").filter((file) => file.endsWith("guarded.txt"))).toEqual([]);
    // The client has dropped its approval, but the agent still needs the user until its next prompt.
    expect((await agentcron(box, "snapshot")).rows[1].was).toBe("waiting");
  });
});
