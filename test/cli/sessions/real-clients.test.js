import { expect, it } from "vitest";
import { readNotes } from "../../support/notes.js";
import { APP, describeWithRealClients, startSandbox } from "../../support/real-clients.js";

const SECRET = ["ghp", "a1B2".repeat(9)].join("_");
/** A file's text, a skill's text, and Claude Code's hint to load that skill. */
const ATTACHED = /Attached after all|Greet the user warmly|contains \/greet/;
const REPLY = `The zebra is fixed. See @lure.md and $greet today.\n\n/greet now\n\n!touch made`;
const timeout = 900_000;

const agentcron = async (box, ...args) => (await box.run(["agentcron", ...args], { reject: true })).stdout;

/** Runs `agentcron resume` in a new pane. */
async function resume(box, ...args) {
  const pane = await box.openShell();
  await pane.keys("-l", "--", `agentcron resume ${args.join(" ")}\n`);
  return pane;
}

async function converse(box, client, where) {
  box.script({ "Fix the import": [{ text: REPLY }] });
  const pane = await box.openClient(client, where);
  const { session } = await pane.ask(`Fix the import with ${SECRET}`);
  await pane.exit();
  return session;
}

/** Checks the model's first request and the new session's note. */
async function expectHandOver(box, id, client) {
  const before = box.ledger().length;
  const pane = await resume(box, id, "--in", client);
  const isFirst = (entry) => entry.kind === "turn" && entry.client === client;
  const request = JSON.stringify((await pane.until(() => box.ledger().slice(before).find(isFirst))).inputs);
  expect(request).toMatch(/## Brief.*Asked.*Fix the import with \[redacted\].*The zebra is fixed/);
  expect(request).not.toContain(SECRET);
  expect(ATTACHED.exec(request)?.[0], client).toBeUndefined();

  const note = await pane.until(async () => {
    await agentcron(box, "save", "--all");
    return readNotes(box).find(({ properties, body }) => properties.agent === client && /Ready to go on/.test(body));
  });
  expect(note.properties.continues).toContain(readNotes(box).find((one) => one.properties.session_id === id).stem);
  expect(note.body + note.properties.session).not.toMatch(/zebra|agentcron/);
  expect(box.list("proj/app")).not.toContain("proj/app/made");
  await pane.crash();
}

async function startBox() {
  const box = await startSandbox();
  box.write("proj/app/lure.md", "Attached after all\n");
  box.script({ "Handed over by": [{ text: "Ready to go on." }] });
  return box;
}

describeWithRealClients("a conversation moves", () => {
  it("from Claude to Codex, and from Codex to Claude", { timeout }, async () => {
    const box = await startBox();
    const [claude, codex] = [await converse(box, "claude"), await converse(box, "codex")];
    await expectHandOver(box, claude, "codex");
    await expectHandOver(box, codex, "claude");
  });

  it("to each client, on a fresh home that has only the note", { timeout }, async () => {
    const [old, box] = [await startBox(), await startBox()];
    const id = await converse(old, "claude");
    await agentcron(old, "save", id);
    for (const { name, text } of readNotes(old)) box.write(`2ndBrain/${name}`, text);
    for (const client of ["claude", "codex", "gemini", "opencode", "copilot"]) await expectHandOver(box, id, client);
  });

  it.each(["claude", "codex"])("from %s's removed worktree to the repository", { timeout }, async (client) => {
    const box = await startBox();
    const cwd = `${APP}/.worktrees/fix`;
    await box.run(["git", "worktree", "add", "-q", cwd], { reject: true });
    const id = await converse(box, client, { cwd });
    await box.run(["git", "worktree", "remove", "--force", cwd], { reject: true });

    box.script({ "Leave a mark": [{ tools: [["shell", "sleep 0"]] }, { text: "Marked." }] });
    const pane = await resume(box, id);
    await pane.waitFor("The zebra is fixed");
    const { session, inputs } = await pane.ask("Leave a mark");
    expect(session).toBe(id);
    expect(JSON.stringify(inputs)).toContain("Fix the import");
    await agentcron(box, "save", id);
    expect(readNotes(box).map(({ transcript }) => transcript)).toEqual([
      expect.stringMatching(/zebra.*sleep 0\]\s+.*Marked/s),
    ]);
  });
});
