import { expect, it } from "vitest";
import { describeWithRealClients, HOME, startSandbox } from "../../support/real-clients.js";

const SLOW = { timeout: 400_000 };
const SHOP = `${HOME}/proj/shop`;

describeWithRealClients("the real Claude Code", () => {
  it("starts in the directory that /cd moved to, after `resume` and after `restore`", SLOW, async () => {
    const box = await startSandbox();
    const agentcron = (...args) => box.run(["agentcron", ...args], { reject: true });
    box.write("proj/shop/README.md", "shop\n");
    const settings = JSON.parse(box.read(".claude.json"));
    settings.projects[SHOP] = { hasTrustDialogAccepted: true };
    box.write(".claude.json", JSON.stringify(settings));
    const expectInShop = async (pane, prompt) => {
      await pane.waitFor(/Paris\..*(?:shortcuts|shift\+tab)/s);
      expect(await pane.ask(prompt)).toMatchObject({ session });
      const { stdout } = await box.run(["sh", "-c", 'readlink "/proc/$(pgrep -nx claude)/cwd"']);
      expect(stdout).toBe(SHOP);
    };

    const pane = await box.openClient("claude");
    const { session } = await pane.ask("What is 2 + 2?");
    await pane.type(`/cd ${SHOP}`);
    await pane.waitFor("Moved to");
    await pane.ask("What is the capital of France?");
    await agentcron("snapshot", "--output", `${HOME}/moved.json`);
    await pane.exit();

    await pane.keys("-l", `clear; agentcron resume ${session}\n`);
    await expectInShop(pane, "And the capital of Italy?");
    await pane.exit();

    await box.tmux("kill-server");
    await agentcron("restore", `${HOME}/moved.json`, "--go");
    await expectInShop(box.pane("%0"), "And the capital of Spain?");
  });

  it("is not called stopped from inside Codex's sandbox, and nor is Codex", SLOW, async () => {
    const box = await startSandbox();
    for (const client of ["claude", "codex"]) await (await box.openClient(client)).ask("What is 2 + 2?");
    const statesFrom = async (...wrapper) => {
      // In that sandbox Node cannot write to a socket, which is what its own pipes are.
      const { stdout } = await box.run([...wrapper, "sh", "-c", "agentcron sessions --json | cat"], { reject: true });
      return JSON.parse(stdout).map(({ state }) => state);
    };
    expect(await statesFrom()).toEqual(["running", "running"]);
    expect(await statesFrom("codex", "sandbox", "--")).toEqual(["unknown", "unknown"]);
  });
});
