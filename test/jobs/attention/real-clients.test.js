import { setTimeout as sleep } from "node:timers/promises";
import { expect, it } from "vitest";
import { APP, describeWithRealClients, startSandbox } from "../../support/real-clients.js";

const SLOW = { timeout: 400_000 };
const APPROVAL = /Do you want to proceed|Would you like to run/;

describeWithRealClients("attention", () => {
  it.each([
    { client: "claude", label: "Claude", args: [] },
    { client: "codex", label: "Codex", args: ["-s", "read-only"] },
  ])("tells once of an approval, a question and a long turn in $client", SLOW, async ({ client, label, args }) => {
    const box = await startSandbox();
    const configure = (more) =>
      box.configure({
        notify: { desktop: false, command: ["sh", "-c", "cat >>~/notified"] },
        jobs: { attention: { type: "attention", waitingFor: "1s", finishedAfter: "3s" } },
        ...more,
      });
    const agentcron = async (...words) =>
      JSON.parse((await box.run(["agentcron", ...words, "--json"], { reject: true })).stdout);
    box.write("notified", "");
    configure();
    // The sandbox has its own process table, so no agent at all is live.
    expect((await agentcron("tick")).map(({ job }) => job)).not.toContain("attention");
    expect(await agentcron("history", "attention")).toEqual([]);

    // Codex works on while it asks, and withdraws its question when the turn ends.
    box.script({ "Ask me": [{ tools: [["ask", "Which database?"]] }, { tools: [["shell", "sleep 900"]] }] });
    // The scripted model gives every thread the same name.
    const config = box.read(".codex/config.toml");
    box.write(".codex/config.toml", `tui.terminal_title = ["activity", "thread-id"]\n${config}`);
    const open = (options) => box.openClient(client, options);
    const [approval, long, question] = [await open({ args }), await open(), await open()];
    await approval.begin("Run the guarded command");
    await approval.waitFor(APPROVAL);
    await long.ask("Pause briefly");
    await question.begin("Ask me");
    await question.waitFor("Which database?");
    await sleep(1500);

    const notices = () => box.read("notified").split("\n").slice(0, -1).map(JSON.parse);
    configure({ exclude: [APP] });
    expect(await agentcron("run", "attention")).toMatchObject([{ status: "unchanged" }]);
    expect(notices()).toEqual([]);

    configure();
    await approval.until(async () => (await agentcron("run", "attention")) && notices().length >= 3);
    await approval.keys("Enter");
    await approval.waitFor("The guarded command ran.");
    await sleep(1500);
    await agentcron("run", "attention");
    const notice = (window, words) => ({
      job: "attention",
      event: "attention",
      message: expect.stringMatching(new RegExp(`^app \\(main:${window}\\.0\\) ".+": ${label} ${words}$`)),
    });
    expect(notices().sort((a, b) => a.message.localeCompare(b.message))).toEqual([
      notice(0, "has waited \\w+ to run `touch guarded.txt`"),
      notice(1, "finished after \\w+"),
      notice(2, "has waited \\w+ for an answer: Which database\\?"),
    ]);
  });
});
