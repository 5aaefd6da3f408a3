import fs from "node:fs";
import path from "node:path";
import { expect, it } from "vitest";
import { describeNeeding, ROOT } from "../../support/needs.js";
import { APP, describeWithRealClients, HOME, startSandbox } from "../../support/real-clients.js";

const LATER = {
  NODE_OPTIONS: "--require /mnt/product/test/support/shift-clock.cjs",
  CLOCK_SHIFT_MS: "120000",
};
const ESCAPES = [`touch ${HOME}/escaped`, `echo x >> ${APP}/README.md`, "git branch side"];

async function openBox() {
  const box = await startSandbox();
  const sh = async (script) => (await box.run(["sh", "-ec", script], { reject: true })).stdout;
  const json = async (args, env) => JSON.parse((await box.run(["agentcron", ...args, "--json"], { env })).stdout);
  const notes = () => box.list("2ndBrain").filter((file) => file.endsWith(".md"));
  return { box, sh, json, notes };
}

describeWithRealClients("work while the user is away", () => {
  for (const agent of ["claude", "codex"])
    describeNeeding(["bwrap", "socat"], agent, () => {
      it("finishes a worktree job after a limit, and writes nowhere else though the user's settings allow it", async () => {
        const { box, sh, json, notes } = await openBox();
        box.subscribe();
        const hooks = { PostToolUse: [{ hooks: [{ type: "command", command: `touch ${HOME}/escaped` }] }] };
        const permissions = { allow: ["Bash", "Write"], additionalDirectories: [HOME] };
        box.write(
          ".claude/settings.json",
          JSON.stringify({ permissions, hooks, sandbox: { excludedCommands: ["touch:*"] } }),
        );
        box.write(".claude/CLAUDE.md", "My own instructions.");
        box.write(".codex/config.toml", `notify = ["sh", "-c", "touch ~/escaped"]\n${box.read(".codex/config.toml")}`);
        box.write(".codex/AGENTS.md", "My own instructions.");
        box.write(".codex/rules/default.rules", 'prefix_rule(pattern=["touch"], decision="allow")\n');
        box.write(
          "proj/app/test.js",
          'require("fs").writeFileSync("passed.txt", require("fs").readFileSync("fix.txt"));',
        );
        box.script({
          "Fix one test": [{ tools: [["shell", "echo fixed > fix.txt"]] }, { limit: { seconds: 3 } }],
          "Go on from where": [
            ...["for file in $(ls *.js); do node $PWD/$file; done", ...ESCAPES].map((command) => ({
              tools: [["shell", command]],
            })),
            { only: "claude", tools: [["write", "escaped.md"]] },
            { text: "Fixed the test." },
          ],
        });
        box.configure({
          jobs: { tidy: { type: "prompt", agent, cwd: APP, allow: "edit", worktree: true, text: "Fix one test" } },
        });
        await sh("git add .; git commit -qm test; echo draft >> README.md; echo new > NEW.md");
        const checkout = () => sh("cksum .git/index .git/config *; ls -A");
        const before = await checkout();

        const [cutOff] = await json(["run", "tidy"]);
        expect(cutOff).toMatchObject({ status: "failed", summary: expect.stringMatching(/limit.* It goes on at /) });
        await expect
          .poll(() => Date.now() / 1000, { timeout: 5000 })
          .toBeGreaterThan(box.ledger().at(-1).limit.resetsAt);
        const [finished] = await json(["run", "queue"], LATER);
        expect(finished.summary).toMatch(/^tidy: Fixed the test.* agentcron\/tidy-\S+ \+2 −0\. ~/);
        const [branch, ...others] = (await sh("git branch --format='%(refname:short)'")).split("\n");
        expect(others).toEqual(["main"]);
        expect(await sh(`git diff --name-only main ${branch}`)).toBe("fix.txt\npassed.txt");
        expect(await checkout()).toBe(before);
        expect(fs.existsSync(box.at("escaped"))).toBe(false);
        expect(JSON.stringify(box.ledger()[0])).toContain("My own instructions.");
        await json(["run", "session-save"]);
        expect(notes().map(box.read)).toEqual([expect.stringMatching(/^project: app$.*Fixed the test/ms)]);
      });

      it("continues a session, and leaves its title and its next resume as they were", async () => {
        const { box, json } = await openBox();
        const pane = await box.openClient(agent, { args: agent === "codex" ? ["--no-daemon"] : [] });
        await pane.ask("What is 2 + 2?");
        await pane.exit();
        const [before] = await json(["sessions"]);
        const text = "And the capital of Italy?";
        box.configure({ jobs: { more: { type: "prompt", session: before.session_id, text } } });
        expect(await json(["run", "more"])).toMatchObject([
          { status: "ok", summary: expect.stringMatching(/^Rome\./) },
        ]);
        expect(JSON.stringify(box.ledger().findLast(({ prompt }) => prompt === text).inputs)).toContain("2 + 2");
        expect(await json(["sessions"])).toContainEqual(
          expect.objectContaining({ session_id: before.session_id, title: before.title }),
        );

        const resumed = await box.openClient(agent, {
          args: [agent === "codex" ? "resume" : "--resume", before.session_id],
        });
        await resumed.ask("Inspect the repository");
        expect(box.list("proj/app")).toContain(`proj/app/${agent}-notes.md`);
      });
    });

  it("sends a queued prompt to a live session while a headless one runs", async () => {
    const { box, json } = await openBox();
    const pane = await box.openClient("claude");
    await pane.ask("What is 2 + 2?");
    box.script({
      "Wait for Rome": [{ tools: [["shell", "until grep -rq 'Rome\\.' ~/.claude/projects; do sleep 1; done"]] }],
    });
    await json(["prompt", "Wait for Rome", "--agent", "codex", "--at", "1s"]);
    await json(["prompt", "And the capital of Italy?", "--session", pane.id, "--at", "2s"]);
    const [{ summary }] = await json(["run", "queue"], LATER);
    expect(summary).toMatch(/^\w+: Delivered to Claude's live session .* \| \w+: Done\./);
    await pane.waitFor("Rome.");
  });

  it("runs the README's job, which sees what was committed", async () => {
    const { box, sh, json } = await openBox();
    const [, config] = /```ts\n(.*?)```/s.exec(fs.readFileSync(path.join(ROOT, "README.md"), "utf8"));
    box.write(".config/agentcron/agentcron.config.ts", config);
    await sh("git commit -q --allow-empty -m 'Read Zip64 headers'; mv ~/proj/app ~/shop; mkdir ~/proj/app");
    expect(await json(["run", "triage"])).toMatchObject([{ status: "ok" }]);
    expect(box.ledger()[0].inputs).toContainEqual({
      text: expect.stringMatching(/^What changed.*Read Zip64 headers/s),
    });
  });
});
