import { expect, it } from "vitest";
import { describeWithRealClients, HOME, startSandbox } from "../../support/real-clients.js";

const SHOP = `${HOME}/proj/shop`;

describeWithRealClients("the real Codex", () => {
  it("is snapshotted in the thread and the directory that /cd moved to", { timeout: 400_000 }, async () => {
    const box = await startSandbox();
    box.write("proj/shop/README.md", "shop\n");
    box.write(".codex/config.toml", `\n[projects."${SHOP}"]\ntrust_level = "trusted"\n`, { flag: "a" });
    const pane = await box.openClient("codex");
    await pane.ask("What is 2 + 2?");
    await pane.until(async () => (await pane.show("#{pane_title}")) === "Scripted title | app");
    await pane.type(`/cd ${SHOP}`);
    await pane.waitFor("directory changed");
    const { session } = await pane.ask("What is the capital of France?");

    const { stdout } = await box.run(["agentcron", "snapshot", "--output", "-"], { reject: true });
    expect(JSON.parse(stdout).rows).toMatchObject([{ session_id: session, cwd: "~/proj/shop", match: "title" }]);
  });
});
