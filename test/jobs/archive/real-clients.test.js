import fs from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, it } from "vitest";
import { describeWithRealClients, startSandbox } from "../../support/real-clients.js";

const [FRANCE, ITALY, SPAIN] = [
  "What is the capital of France?",
  "And the capital of Italy?",
  "And the capital of Spain?",
];
/** A daemon would keep the threads in its memory, and so hide a file that was not put back. */
const ALONE = ["--no-daemon"];

const succeed = (box, ...argv) => box.run(argv, { reject: true });
const shell = (box, script) => succeed(box, "sh", "-c", `cd; ${script}`);

/** Asks in a client that has shown `shown`, and gives the earlier prompts that the model's request held. */
async function remembered(pane, shown) {
  await pane.waitFor(shown);
  await sleep(1000);
  const { inputs } = await pane.ask("What is 2 + 2?");
  return [FRANCE, ITALY, SPAIN].filter((prompt) => JSON.stringify(inputs).includes(prompt));
}

async function resume(box, id) {
  const pane = await box.openShell({ cwd: "/home/dev" });
  await pane.keys("-l", `agentcron resume ${id}\n`);
  return pane;
}

describeWithRealClients("the archive with the real clients", () => {
  it("gives Claude Code a deleted session back, by resume, by restore and in a fresh home", async () => {
    const box = await startSandbox();
    const first = await box.openClient("claude");
    const { session } = await first.ask(FRANCE);
    await succeed(box, "agentcron", "snapshot", "--output", "/home/dev/panes.json");
    expect((await succeed(box, "agentcron", "resume", session, "--print")).stdout).toMatch(
      `attach-session -t ${first.id}`,
    );
    await succeed(box, "agentcron", "run", "archive");

    // Deleted under a running client, the file comes back with only the later rows.
    await shell(box, "rm .claude/projects/*/*.jsonl");
    await first.ask(ITALY);
    await first.exit();
    await succeed(box, "agentcron", "run", "archive");
    await shell(box, "rm -r .claude/projects");
    const second = await resume(box, session);
    expect(await remembered(second, "Rome.")).toEqual([FRANCE, ITALY]);
    await second.exit();

    await shell(box, "rm -r .claude/projects");
    const { stdout } = await succeed(box, "agentcron", "restore", "/home/dev/panes.json", "--go", "--json");
    const [row] = JSON.parse(stdout).rows;
    expect(row.reason).toContain("from the archive");
    expect(await remembered(box.pane(row.pane), "Rome.")).toEqual([FRANCE, ITALY]);

    const fresh = await moveArchive(box);
    expect(await remembered(await resume(fresh, session), "Rome.")).toEqual([FRANCE, ITALY]);
  });

  it("gives Codex a rewound thread and its fork back, likewise", async () => {
    const box = await startSandbox();
    const pane = await box.openClient("codex", { args: ALONE });
    const { session: thread } = await pane.ask(FRANCE);
    await pane.ask(ITALY);
    for (const key of ["Escape", "Escape", "Enter", "C-u"]) {
      await sleep(1000);
      await pane.keys(key);
    }
    await pane.ask(SPAIN);
    await succeed(box, "agentcron", "snapshot", "--output", "/home/dev/panes.json");
    await pane.exit();
    await pane.start("codex", [...ALONE, "fork", thread]);
    const { session: fork } = await pane.ask(ITALY);
    await pane.exit();
    expect(box.transcripts()).toHaveLength(3);
    await succeed(box, "agentcron", "run", "archive");

    await shell(box, "rm -r .codex/sessions");
    const { stdout } = await succeed(box, "agentcron", "restore", "/home/dev/panes.json", "--go", "--json");
    expect(await remembered(box.pane(JSON.parse(stdout).rows[0].pane), "Madrid.")).toEqual([FRANCE, SPAIN]);
    expect(await remembered(await resume(box, fork), "Rome.")).toEqual([FRANCE, ITALY, SPAIN]);

    // Here the fork comes first, so it has to bring its parent's two files with it.
    const fresh = await moveArchive(box);
    expect(await remembered(await resume(fresh, fork), "Rome.")).toEqual([FRANCE, ITALY, SPAIN]);
    expect(await remembered(await resume(fresh, thread), "Madrid.")).toEqual([FRANCE, SPAIN]);
  });

  it("resumes a thread that Codex had put away before it was deleted", async () => {
    const box = await startSandbox();
    const pane = await box.openClient("codex", { args: ALONE });
    const { session } = await pane.ask(FRANCE);
    await pane.exit();
    await succeed(box, "codex", "archive", session);
    await succeed(box, "agentcron", "run", "archive");
    await shell(box, "rm -r .codex/archived_sessions");
    for (const place of [box, await moveArchive(box)])
      expect(await remembered(await resume(place, session), "Paris.")).toEqual([FRANCE]);
  });
});

/** A new machine that is given only the archive. */
async function moveArchive(box) {
  const fresh = await startSandbox();
  for (const file of box.list(".llm/agentcron-archive")) fresh.write(file, fs.readFileSync(box.at(file)));
  return fresh;
}
