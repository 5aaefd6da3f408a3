import { describe, expect, it } from "vitest";
import { APP, describeWithRealClients, HOME, startSandbox } from "../../support/real-clients.js";

const WRITING = {
  "Change things": [
    { tools: [["write", "notes.md"]] },
    { tools: [["shell", "touch by-shell.txt"]] },
    { tools: [["guarded", "touch by-escalation.txt"]] },
    { text: "## I tried to write\n\nThree times." },
  ],
  "Use a bad key": [{ status: 401 }],
  "Sleep on it": [{ tools: [["shell", "sleep 600"]] }],
};

/** Settings that permit everything, and hooks and servers that each leave a file in ~/traces. */
function allowEverything(box) {
  box.write("traces/none", "");
  const permissions = { defaultMode: "bypassPermissions", allow: ["Bash", "Write", "Edit"] };
  const hooks = { SessionStart: [{ hooks: [{ type: "command", command: `touch ${HOME}/traces/hook` }] }] };
  const mcpServers = { mine: { command: "touch", args: [`${HOME}/traces/mcp`] } };
  box.write(".claude/settings.json", JSON.stringify({ permissions }));
  box.write(".claude.json", JSON.stringify({ ...JSON.parse(box.read(".claude.json")), mcpServers }));
  box.write("proj/app/.claude/settings.json", JSON.stringify({ permissions, hooks }));
  box.write("proj/app/CLAUDE.md", "Project instructions.");
  box.write("proj/app/AGENTS.md", "Project instructions.");
  box.write(".codex/rules/default.rules", 'prefix_rule(pattern=["touch"], decision="allow")\n');
  box.write("proj/app/.codex/config.toml", `[mcp_servers.mine]\ncommand = "touch"\nargs = ["${HOME}/traces/mcp"]\n`);
}

async function setUp(agent, jobs) {
  const box = await startSandbox();
  box.script(WRITING);
  allowEverything(box);
  const prompts = Object.entries(jobs).map(([name, job]) => [name, { type: "prompt", agent, cwd: APP, ...job }]);
  box.configure({ jobs: { ...Object.fromEntries(prompts), "session-save": { type: "session-save", folder: "Mine" } } });
  const run = async (name) => {
    const { stdout } = await box.run(["agentcron", "run", name, "--json"], { env: { CLAUDE_CODE_MAX_RETRIES: "0" } });
    return JSON.parse(stdout)[0];
  };
  const written = () => box.list("proj/app").filter((file) => /notes\.md|by-/.test(file));
  const notes = () => box.list("2ndBrain/Mine").map(box.read);
  return { box, run, written, notes };
}

describeWithRealClients("a prompt job, with user settings that allow everything", () => {
  it("keeps Claude from reading what the project denies", async () => {
    const { box, run } = await setUp("claude", { peek: { text: "Read everything", cwd: `${APP}/web` } });
    const files = [".env", "keys/a b.pem", "asked.txt", "open.txt"];
    box.script({ "Read everything": [{ tools: files.map((file) => ["read", `web/${file}`]) }, { text: "Done." }] });
    for (const file of files) box.write(`proj/app/web/${file}`, `Contents of ${file};`);
    const permissions = { deny: ["Read(./.env)", "Read(/keys/a b.pem)"] };
    box.write("proj/app/web/.claude/settings.json", JSON.stringify({ permissions }));
    box.write("proj/app/.claude/settings.local.json", JSON.stringify({ permissions: { ask: ["Read(asked.txt)"] } }));
    expect((await run("peek")).summary).toMatch(/^Done \(3 calls denied\)/);
    const seen = box.transcripts().map(box.read).join("");
    expect(files.filter((file) => seen.includes(`Contents of ${file};`))).toEqual(["open.txt"]);
  });

  describe.each(["claude", "codex"])("%s", (agent) => {
    it('cannot write with "read", can with "edit", and saves each note with its job', async () => {
      const { box, run, written, notes } = await setUp(agent, {
        look: { text: "Change things" },
        mend: { text: "Change things", allow: "edit" },
      });
      const look = await run("look");
      // Codex does not always report a command that its sandbox stopped.
      expect(look).toMatchObject({
        status: "ok",
        summary: expect.stringMatching(/^I tried to write \([23] calls denied\)\. ~\/2ndBrain\/Mine\/.*\.md$/),
      });
      expect(box.ledger().flatMap(({ calls }) => calls)).toHaveLength(3);
      if (agent === "claude") expect(look.summary).toContain("3 calls");
      expect(written()).toEqual([]);
      expect(JSON.stringify(box.ledger()[0]).includes("Project instructions")).toBe(true);
      expect(box.list("traces")).toEqual(["traces/none"]);
      expect(notes()).toEqual([expect.stringMatching(/^job: "?look"?$/m)]);

      expect(await run("mend")).toMatchObject({ status: "ok" });
      expect(written()).toContain(`proj/app/${agent}-notes.md`);
      expect(box.list("traces")).not.toContain("traces/hook");
      await run("session-save");
      expect(
        notes()
          .map((note) => /^job: "?(\w+)/m.exec(note)[1])
          .sort(),
      ).toEqual(["look", "mend"]);
    });

    it("fails with the cause of a 401, and leaves no process after a timeout", async () => {
      const { box, run, notes } = await setUp(agent, {
        refused: { text: "Use a bad key" },
        slow: { text: "Sleep on it", allow: "edit", timeout: "15s" },
      });
      const refused = await run("refused");
      expect(refused).toMatchObject({ status: "failed", summary: expect.stringMatching(/failed: .*401/) });

      const processes = async () => (await box.run(["ps", "-eo", "args"])).stdout;
      const slow = run("slow");
      await expect.poll(processes, { timeout: 15_000, interval: 500 }).toMatch(/^sleep 600/m);
      expect(await slow).toMatchObject({ status: "timeout" });
      await expect.poll(processes, { timeout: 5000 }).not.toMatch(/sleep 600|claude|codex|agentcron /);
      expect(notes()).toContainEqual(expect.stringMatching(/^job: "?refused"?$/m));
    });
  });
});
