// The archived copy as one copy of a session among others, and what goes back.
import { createHash, randomUUID } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { describe, expect, it, vi } from "vitest";
import { checkSessionSave } from "../../../jobs/session-save/doctor.ts";
import { KnownSessions } from "../../../src/catalog/known.ts";
import { isSessionExcluded } from "../../../src/seq/locate.ts";
import { FIXTURES, makeHome } from "../../support/home.js";
import { readSession } from "../../support/sessions.js";
import { ClaudeTranscript, CodexTranscript } from "../../support/transcripts.js";
import { ARCHIVE, createArchiver, readTree, setAge } from "./archiver.js";

const talk = (home, options) => new ClaudeTranscript(home, options).prompt("Design the schema").reply("Three tables");
const knownAs = ({ context }, { id }) => new KnownSessions(context).get(id);
const hashOf = (directory) => createHash("sha256").update(directory).digest("hex");

/** A Gemini session in the older format: one document, written anew at each turn. */
function geminiDocument(home, { cwd, folder = hashOf(cwd), time = new Date().toISOString() }) {
  const id = randomUUID();
  const document = { sessionId: id, projectHash: hashOf(cwd), startTime: time, lastUpdated: time, messages: [] };
  const file = home.at(`.gemini/tmp/${folder}/chats/session-2026-03-01T09-00-${id.slice(0, 8)}.json`);
  const say = (content) => {
    document.messages.push({ id: randomUUID(), timestamp: time, type: "user", content });
    home.write(file, JSON.stringify(document, null, 2));
  };
  say("Draft the list");
  return { id, file, say, messages: document.messages };
}

describe("the copies of a session", () => {
  it.each([
    ["Claude", ClaudeTranscript, true],
    ["Claude", ClaudeTranscript, false],
    ["Codex", CodexTranscript, true],
  ])("give one note when a %s transcript comes back with only later rows", async (_, Transcript, archivesFirst) => {
    const home = makeHome();
    const archiver = createArchiver(home);
    const session = new Transcript(home).prompt("Design the schema").reply("Three tables");
    await archiver.run();
    const { startedMs } = knownAs(archiver, session);
    fs.rmSync(session.file);
    session
      .at(startedMs + 3_600_000)
      .prompt("Add the index")
      .reply("Added");
    if (archivesFirst) await archiver.run();
    await archiver.save();
    await archiver.run();
    await archiver.save();
    expect(archiver.note().transcript.match(/^(?:Three tables|Added)$/gm)).toEqual(["Three tables", "Added"]);
    expect(knownAs(archiver, session)).toMatchObject({ startedMs, title: "Design the schema" });
    expect((await archiver.save()).unchanged).toBe(true);
  });

  it.each([
    ["Claude", ClaudeTranscript],
    ["Codex", CodexTranscript],
  ])("give every turn once when a %s session's archive comes back after its later rows were saved", async (_, Kind) => {
    const home = makeHome();
    const archiver = createArchiver(home);
    const session = new Kind(home).prompt("Design the schema").reply("Three tables").prompt("Go on").reply("Four");
    await archiver.run();
    fs.renameSync(archiver.dir, home.at("unmounted"));
    fs.rmSync(session.file);
    session.at(Date.parse("2026-03-01T10:00:00Z")).prompt("Go on").reply("Five");
    await archiver.save();
    fs.renameSync(home.at("unmounted"), archiver.dir);
    await archiver.save();
    session.prompt("Go on").reply("Six");
    await archiver.save();
    const replies = archiver.note().transcript.match(/^(?:Three tables|Four|Five|Six)$/gm);
    expect(replies).toEqual(["Five", "Three tables", "Four", "Six"]);
  });

  it("hide a secret that one of them gives away and another repeats", async () => {
    const home = makeHome();
    const archiver = createArchiver(home);
    const session = talk(home).prompt("Set DB_PASSWORD=tRk7-plum-Vq92x");
    await archiver.run();
    fs.rmSync(session.file);
    session.prompt("Try tRk7-plum-Vq92x");
    await archiver.save();
    expect(archiver.note().transcript).toContain("Try [redacted]");
    expect(archiver.note().text).not.toContain("plum");
  });

  it("take the latest turns from the note", async () => {
    const home = makeHome();
    const archiver = createArchiver(home);
    const session = talk(home);
    await archiver.run();
    const laterMs = Date.parse("2026-03-05T10:00:00Z");
    session.at(laterMs).prompt("Now the lexer");
    await archiver.save();
    expect(knownAs(archiver, session).isBehindNote).toBeUndefined();
    fs.rmSync(session.file);
    expect(knownAs(archiver, session)).toMatchObject({ updatedMs: laterMs, isBehindNote: true });
  });

  it("take a title that the archive never saw from the note", async () => {
    const home = makeHome();
    const archiver = createArchiver(home);
    const session = talk(home);
    await archiver.run();
    session.raw({ type: "custom-title", customTitle: "Billing" });
    await archiver.save();
    fs.rmSync(session.file);
    expect(knownAs(archiver, session).title).toBe("Billing");
  });

  it("are not taken for absent when a source or the archive is a link to nothing", () => {
    const home = makeHome();
    const { context } = createArchiver(home);
    fs.mkdirSync(home.at(".llm"), { recursive: true });
    for (const link of [".claude", ARCHIVE]) fs.symlinkSync(home.at("unmounted"), home.at(link));
    expect(new KnownSessions(context).catalog.listing.problems).toEqual([
      expect.stringContaining(".claude is a link to nothing"),
      expect.stringContaining("agentcron-archive is a link to nothing"),
    ]);
  });

  it("name the temporary folder when it is too small, and the other sessions are saved", async () => {
    const home = makeHome();
    const archiver = createArchiver(home);
    const archived = talk(home);
    setAge(archived.file, 40);
    await archiver.run();
    fs.rmSync(archived.file);
    talk(home);
    const spy = vi.spyOn(fs, "appendFileSync").mockImplementation(() => {
      throw Object.assign(new Error("full"), { code: "ENOSPC", syscall: "write" });
    });
    await expect(archiver.save().finally(() => spy.mockRestore())).rejects.toThrow("set TMPDIR");
    expect(archiver.notes()).toHaveLength(1);
  });
});

describe("exclude", () => {
  async function expectKeptOut(archiver, { id }) {
    await archiver.run();
    await archiver.save();
    expect([archiver.ids(), archiver.notes()]).toEqual([[], []]);
    expect(isSessionExcluded(id, [], archiver.context)).toBe(true);
  }

  it.each(["subagents", "subagents/workflows/one"])(
    "covers a session whose worker in %s went there",
    async (folder) => {
      const home = makeHome();
      const session = talk(home);
      const worker = talk(home, { cwd: "/secret/app" });
      home.write(
        path.join(path.dirname(session.file), session.id, folder, "agent-a1b2c3d.jsonl"),
        home.read(worker.file),
      );
      fs.rmSync(worker.file);
      await expectKeptOut(createArchiver(home, { exclude: ["/secret"] }), session);
    },
  );

  it.each([
    ["/secret", "/open"],
    ["/open", "/secret"],
  ])("covers both a Codex thread in %s and its worker in %s", async (parentCwd, cwd) => {
    const home = makeHome();
    const parent = new CodexTranscript(home, { cwd: parentCwd }).prompt("Delegate");
    const source = { subagent: { thread_spawn: { parent_thread_id: parent.id } } };
    const worker = new CodexTranscript(home, { cwd, meta: { source } }).prompt("Look");
    parent.event("collab_agent_spawn_end", { new_thread_id: worker.id });
    await expectKeptOut(createArchiver(home, { exclude: ["/secret"] }), parent);
  });

  it("covers a session with no known directory, which doctor names until its client records one", async () => {
    const home = makeHome();
    const archiver = createArchiver(home, { exclude: ["/secret"] });
    const session = geminiDocument(home, { cwd: "/open" });
    await expectKeptOut(archiver, session);
    const named = async () => JSON.stringify(await checkSessionSave(archiver.context.settings, { folder: "notes" }));
    expect(await named()).toContain(`directory is unknown: ${session.id}`);
    home.write(".gemini/projects.json", JSON.stringify({ projects: { "/open": "open" } }));
    expect(await named()).not.toContain(session.id);
    await archiver.save();
    await archiver.run();
    expect([archiver.ids(), archiver.notes().length]).toEqual([[session.id], 1]);
  });

  it("goes by the directory that an archived copy had when it was made", async () => {
    const home = makeHome();
    const [, open] = ["/secret", "/open"].map((cwd) => geminiDocument(home, { cwd }));
    home.write(".gemini/projects.json", JSON.stringify({ projects: { "/secret": "secret", "/open": "open" } }));
    await createArchiver(home).run();
    fs.rmSync(home.at(".gemini"), { recursive: true });
    const archiver = createArchiver(home, { exclude: ["/secret"] });
    await archiver.save();
    expect(archiver.notes().map(({ file }) => home.read(file))).toEqual([expect.stringContaining(open.id)]);
  });

  it("covers the later rows of a session whose archived rows were there", async () => {
    const home = makeHome();
    const session = talk(home).prompt("In secret", { cwd: "/secret" });
    await createArchiver(home).run();
    fs.rmSync(session.file);
    session.prompt("Go on", { cwd: "/open" });
    const archiver = createArchiver(home, { exclude: ["/secret"] });
    await archiver.run();
    await archiver.save();
    expect([archiver.packedOf(session).length, archiver.notes()]).toEqual([1, []]);
  });
});

describe("versions", () => {
  it("of a rewritten document are kept only if they hold something more", async () => {
    const home = makeHome();
    const archiver = createArchiver(home);
    const session = geminiDocument(home, { cwd: "/app" });
    const countAfter = async (text, days) => {
      session.say(text);
      setAge(session.file, days);
      await archiver.run();
      return Object.keys(readTree(archiver.folderOf(session))).filter((name) => name.endsWith(".gz")).length;
    };
    expect([await countAfter("Two", 3), await countAfter("Three", 2)]).toEqual([1, 1]);
    session.messages.pop();
    expect(await countAfter("Another, longer third", 1)).toBe(2);
  });

  it("are joined with the rows that cannot be parsed, and without a deleted task or a killed write", async () => {
    const home = makeHome();
    const archiver = createArchiver(home);
    const session = talk(home).raw(`{"damaged ${"x".repeat(3 * 2 ** 20)}\n`);
    const [deleted, kept] = [1, 2].map((number) => home.write(`.claude/tasks/${session.id}/${number}.json`, "{}"));
    const first = home.read(session.file);
    setAge(session.file, 1);
    await archiver.run();
    for (const file of [session.file, deleted]) fs.rmSync(file);
    const second = home.read(session.prompt("Later").file);
    await archiver.run();
    fs.rmSync(path.dirname(kept), { recursive: true });
    await archiver.run();
    fs.rmSync(session.file);
    const leftOver = home.write(path.join(path.dirname(session.file), ".agentcron-99999999-a.tmp"), "Half");
    archiver.putBack(session);
    expect(home.read(session.file) === first + second).toBe(true);
    expect([deleted, kept, leftOver].map(fs.existsSync)).toEqual([false, true, false]);
  });
});

describe("a Gemini session", () => {
  it.each([
    ["a new folder if its own is another project's", { app: "/other/app" }, "app-1"],
    ["the folder that its project has now", { app: "/other/app", "app-7": "/work/app" }, "app-7"],
  ])("goes back to %s", async (_, owners, folder) => {
    const home = makeHome();
    const archiver = createArchiver(home);
    const session = geminiDocument(home, { cwd: "/work/app", folder: "app", time: "2020-01-01T00:00:00.000Z" });
    home.write(".gemini/tmp/app/.project_root", "/work/app");
    await archiver.run();
    fs.rmSync(home.at(".gemini"), { recursive: true });
    for (const [name, root] of Object.entries(owners)) home.write(`.gemini/tmp/${name}/.project_root`, root);
    const [file] = archiver.putBack(session).restored;
    expect(file).toBe(session.file.replace("/tmp/app/", `/tmp/${folder}/`));
    expect(readSession(file).facts.cwd).toBe("/work/app");
    const { lastUpdated, messages } = JSON.parse(home.read(file));
    expect([lastUpdated > "2021", messages]).toEqual([true, session.messages]);
  });
});

describe("the folder", () => {
  it("is left alone while another machine writes to it, unless that one has long been silent", async () => {
    const home = makeHome();
    const archiver = createArchiver(home);
    const session = talk(home);
    const writer = home.write(`${ARCHIVE}/.agentcron-writer-other`, "");
    const stop = new AbortController();
    const log = { ...archiver.context.log, info: () => stop.abort(new Error("Waited")) };
    await expect(archiver.run({}, { log, signal: stop.signal })).rejects.toThrow("Waited");
    expect(fs.readdirSync(archiver.dir)).toEqual([path.basename(writer)]);
    setAge(writer, 1);
    await archiver.run();
    expect(archiver.ids()).toEqual([session.id]);
  });

  it("of the first release goes on whole", async () => {
    const home = makeHome();
    fs.cpSync(path.join(FIXTURES, "stored/archive/v1"), home.at(ARCHIVE), { recursive: true });
    const archiver = createArchiver(home);
    const before = readTree(archiver.dir);
    talk(home);
    await archiver.run();
    expect(readTree(archiver.dir)).toMatchObject({ ...before, "agentcron-archive.json": expect.any(String) });
    await archiver.save();
    expect(archiver.notes()).toHaveLength(3);
  });
});
