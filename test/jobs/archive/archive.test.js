import { execFileSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { gzipSync } from "node:zlib";
import { describe, expect, it, vi } from "vitest";
import { createApp } from "../../../bin/app.ts";
import { checkArchive, checkWithoutArchive } from "../../../jobs/archive/doctor.ts";
import { forgetSession } from "../../../jobs/archive/forget.ts";
import { describeState } from "../../../src/archive/state.ts";
import { openCatalog } from "../../../src/catalog/catalog.ts";
import { isResumable } from "../../../src/catalog/resumable.ts";
import { parseConfig } from "../../../src/config/parse.ts";
import { findWorker } from "../../../src/sessions/store.ts";
import { FIXTURES, makeHome } from "../../support/home.js";
import { readSession, sessionsIn } from "../../support/sessions.js";
import { ClaudeTranscript, CodexTranscript } from "../../support/transcripts.js";
import { ARCHIVE, createArchiver, readTree, setAge } from "./archiver.js";

const OPTIONS = { maxSize: 2 ** 30 };
const noise = (bytes) => randomBytes(bytes).toString("base64");
const talk = (home, options, text = "Hello") => new ClaudeTranscript(home, options).prompt(text).reply("Hi");
const textOf = ({ file }) => fs.readFileSync(file, "latin1");
const gunzip = (file) => execFileSync("gzip", ["-dc", file], { encoding: "latin1", maxBuffer: 2 ** 26 });
const remove = (...files) => files.forEach((file) => void fs.rmSync(file, { recursive: true }));

function flipByte(file) {
  const bytes = fs.readFileSync(file);
  bytes[bytes.length >> 1] ^= 0xff;
  fs.writeFileSync(file, bytes);
}

describe("a copy", () => {
  it("of each recorded session reads as the original did, and goes back byte for byte", async () => {
    const home = makeHome({ recorded: true });
    const archiver = createArchiver(home);
    const describeAll = (refs) =>
      Object.fromEntries(
        refs.map((ref) => {
          const { events, facts, ofKind } = readSession(ref);
          const workers = ofKind("worker").flatMap(({ id }) => (ref.agent === "claude" && findWorker(ref, id)) || []);
          return [ref.id, { events, facts, workers: workers.map((worker) => readSession(worker).events) }];
        }),
      );
    const folders = [".claude/projects", ".codex/sessions"].map((name) => home.at(name));
    const [before, files] = [describeAll(sessionsIn(home.dir)), folders.map(readTree)];
    expect((await archiver.run()).summary).toMatch(/^Archived \d+ sessions; /);
    expect(await archiver.run()).toEqual({ summary: "Nothing new to archive", unchanged: true });

    remove(...folders, home.at(".codex/archived_sessions"));
    const catalog = openCatalog(archiver.context, true);
    expect(describeAll(catalog.listing.sessions)).toEqual(before);
    expect(catalog.listing.sessions.filter((ref) => !isResumable(catalog, ref))).toEqual([]);
    for (const ref of catalog.listing.sessions) archiver.putBack(ref);
    expect(folders.map(readTree)).toEqual(files);
    expect(describeAll(sessionsIn(home.dir))).toEqual(before);
  });

  it("is private, hidden from git, grows by its new bytes, and opens with gzip", async () => {
    const home = makeHome();
    const archiver = createArchiver(home);
    const session = talk(home, {}, noise(2 ** 20)).raw('{"torn');
    await archiver.run();
    const [packed] = archiver.packedOf(session);
    const start = fs.readFileSync(packed, "latin1");
    session.raw('":true}\n').prompt("More");
    await archiver.run();
    const grown = fs.readFileSync(packed, "latin1");
    expect([grown.startsWith(start), grown.length - start.length < 400]).toEqual([true, true]);
    expect(gunzip(packed) === textOf(session)).toBe(true);

    const names = ["", ...fs.readdirSync(archiver.dir, { recursive: true })];
    const modes = names.map((name) => fs.statSync(path.join(archiver.dir, name)).mode & 0o777);
    expect(new Set(modes)).toEqual(new Set([0o700, 0o600]));
    const git = (...args) => execFileSync("git", args, { cwd: archiver.dir, env: home.env, encoding: "utf8" });
    git("init", "-q");
    expect(git("status", "--porcelain")).toBe("");
  });

  it("of screenshots among text is exact, and about as small as ordinary gzip makes it", async () => {
    const home = makeHome();
    const archiver = createArchiver(home);
    const session = talk(home, {}, noise(200_000)).prompt("AAAA".repeat(50_000)).prompt(noise(900_000));
    session.reply("文字".repeat(30_000));
    await archiver.run();
    const [packed] = archiver.packedOf(session);
    expect(gunzip(packed) === textOf(session)).toBe(true);
    const ordinary = gzipSync(fs.readFileSync(session.file), { level: 1 });
    expect(fs.statSync(packed).size / ordinary.length).toBeLessThan(1.01);
  });

  it("is made although a side file goes after it was listed", async () => {
    const home = makeHome();
    const archiver = createArchiver(home);
    const session = talk(home);
    const task = home.write(`.claude/tasks/${session.id}/1.json`, "{}");
    await archiver.run({}, { progress: () => fs.rmSync(task, { force: true }) });
    expect(archiver.packedOf(session).map(gunzip)).toEqual([textOf(session)]);
  });

  it("has the side files, and putting back replaces none and gives a fresh time", async () => {
    const home = makeHome();
    const archiver = createArchiver(home);
    const session = talk(home).row({ type: "system", slug: "calm-otter" });
    const plan = home.write(".claude/plans/calm-otter.md", "The plan");
    home.write(".claude/plans/other.md", "Not this session's");
    const backup = home.write(`.claude/file-history/${session.id}/a@v1`, "");
    setAge(session.file, 40);
    await archiver.run();
    expect(archiver.packedOf(session)).toHaveLength(3);

    remove(session.file, backup);
    fs.writeFileSync(plan, "Edited since");
    archiver.putBack(session);
    expect([home.read(plan), home.read(backup)]).toEqual(["Edited since", ""]);
    expect(fs.statSync(session.file).mtimeMs).toBeGreaterThan(Date.now() - 86_400_000);
  });

  it("follows a thread that Codex moves, and is not put back beside it", async () => {
    const home = makeHome();
    const archiver = createArchiver(home);
    const thread = new CodexTranscript(home).prompt("Hello").reply("Hi");
    await archiver.run();
    const moved = home.write(`.codex/archived_sessions/${path.basename(thread.file)}`, textOf(thread));
    remove(thread.file);
    expect(archiver.putBack(thread).restored).toEqual([]);
    await archiver.run();
    expect(archiver.packedOf(thread)).toHaveLength(1);
    remove(moved);
    expect(archiver.putBack(thread).restored).toEqual([moved]);
  });

  it("gives session-save a session that was deleted before it had a note", async () => {
    const home = makeHome();
    const archiver = createArchiver(home);
    const session = talk(home, {}, "Remember the otter");
    await archiver.run();
    remove(session.file);
    await archiver.save();
    expect(archiver.note().transcript).toContain("Remember the otter");
    expect((await archiver.save()).unchanged).toBe(true);
  });

  it("goes on reading a copy after many others were read in between, as its workers are for its cost", async () => {
    const home = makeHome();
    const sessions = Array.from({ length: 5 }, () => talk(home));
    await createArchiver(home).run();
    remove(...sessions.map(({ file }) => file));
    const [first, ...others] = openCatalog(createArchiver(home).context).listing.sessions;
    const readOthers = () => others.flatMap((ref) => [...ref.store.open(ref).events()]);
    const reader = first.store.open(first);
    readOthers();
    expect([...reader.events()].flatMap(({ text }) => text ?? [])).toEqual(["Hello", "Hi"]);
    readOthers();
    expect(first.store.open(first, reader.bookmark()).resumed).toBe(true);
  });

  it("is explained by the first run, and not again by a later one, `status`, `history` or `logs`", async () => {
    const home = makeHome();
    talk(home);
    expect((await home.run(["run", "archive"])).stderr).toMatch(/^The archive keeps .* unredacted .* `archive: false`/);
    talk(home);
    for (const args of [["run", "archive"], ["status"], ["history"], ["logs"]]) {
      const { stdout, stderr } = await home.run(args);
      expect(stdout).toContain("archive");
      expect(stdout + stderr).not.toContain("unredacted");
    }
  });

  it("of the first format opens", () => {
    const home = makeHome();
    fs.cpSync(path.join(FIXTURES, "stored/archive/v1"), home.at(ARCHIVE), { recursive: true });
    const { context } = createArchiver(home);
    const said = openCatalog(context, true).listing.sessions.map((ref) => [ref.agent, ...readSession(ref).live]);
    expect(said.sort()).toEqual([
      ["claude", "First", "One", "Second", "Two", "Third", "Three"],
      ["codex", "Hello", "Hi"],
    ]);
    expect(describeState(context.settings, { maxSize: 2048 }).at(-1)).toContain("maxSize of 2 KB");
  });
});

describe("no archived row is lost", () => {
  it.each([
    ["is emptied", () => "", ["Hello", "Hi", "Again", "Yes"]],
    ["is cut short", (rows) => rows.slice(0, 3).join(""), ["Hello", "Hi", "Again", "Yes"]],
    [
      "comes back with only later rows",
      (rows) => rows.slice(5).join(""),
      ["Hello", "Hi", "Again", "Yes", "Later", "So"],
    ],
    ["is rewritten", (rows) => rows.join("").replace("Hello", "Howdy"), ["Howdy", "Hi", "Again", "Yes", "Later", "So"]],
  ])("when the transcript %s", async (_, change, said) => {
    const home = makeHome();
    const archiver = createArchiver(home);
    const session = talk(home).prompt("Again").reply("Yes");
    const original = textOf(session);
    await archiver.run();
    const changed = change(textOf(session.prompt("Later").reply("So")).split(/(?<=\n)/));
    fs.writeFileSync(session.file, changed);
    await archiver.run();
    expect(gunzip(archiver.packedOf(session)[0])).toBe(original);
    const { warnings } = archiver.putBack(session);
    expect([textOf(session), warnings.length]).toEqual([changed, said[0] === "Howdy" ? 0 : 1]);

    remove(session.file);
    archiver.putBack(session);
    expect(readSession(session.file).live).toEqual(said);
  });

  it("when a Codex thread is replaced by a shorter one, and putting back names the longer", async () => {
    const home = makeHome();
    const archiver = createArchiver(home);
    const thread = new CodexTranscript(home).prompt("A long first question").reply("Hi");
    setAge(thread.file, 1);
    await archiver.run();
    fs.writeFileSync(thread.file, textOf(thread).replaceAll("A long first question", "Short"));
    await archiver.run();
    remove(thread.file);
    expect(archiver.putBack(thread).warnings).toEqual([expect.stringContaining(archiver.packedOf(thread)[0])]);
  });

  it("when a killed run left half a member", async () => {
    const home = makeHome();
    const archiver = createArchiver(home);
    const session = talk(home);
    await archiver.run();
    fs.appendFileSync(archiver.packedOf(session)[0], "\x1f\x8b\x08 half");
    session.prompt("More");
    await archiver.run();
    expect(gunzip(archiver.packedOf(session)[0])).toBe(textOf(session));
  });
});

describe("damage", () => {
  it("is named, and nothing of that copy is put back", async () => {
    const home = makeHome();
    const archiver = createArchiver(home);
    const session = talk(home);
    await archiver.run();
    const [packed] = archiver.packedOf(session);
    flipByte(packed);
    remove(home.at(".claude"));
    expect(() => archiver.putBack(session)).toThrow(`The archived copy ${packed} is damaged`);
    expect(readTree(home.at(".claude"))).toEqual({});
  });

  it("is found within two weeks, and mended if the transcript is still there", async () => {
    const home = makeHome();
    const archiver = createArchiver(home);
    const [kept, gone] = [talk(home), talk(home)];
    await archiver.run();
    for (const session of [kept, gone]) flipByte(archiver.packedOf(session)[0]);
    remove(gone.file);
    vi.setSystemTime(Date.now() + 15 * 86_400_000);
    const { message } = await archiver.run().catch((error) => error);
    expect(message).toContain(`agentcron archive --forget ${gone.id}`);
    expect(message).not.toContain(kept.id);
    expect(archiver.packedOf(kept).map(gunzip)).toEqual([textOf(kept)]);
    const failed = checkArchive(archiver.context.settings, OPTIONS).filter(({ status }) => status === "fail");
    expect(failed).toMatchObject([{ message: expect.stringContaining(archiver.packedOf(gone)[0]) }]);
  });

  it("that shows at a glance is dealt with by the next run, as is a file restored from a backup", async () => {
    const home = makeHome();
    const archiver = createArchiver(home);
    const [kept, gone] = [talk(home), talk(home)];
    const task = home.write(`.claude/tasks/${gone.id}/1.json`, "{}");
    await archiver.run();
    const [transcript, sideFile] = archiver.packedOf(gone);
    const backup = fs.readFileSync(transcript);
    remove(gone.file, task, transcript, sideFile, ...archiver.packedOf(kept));
    await expect(archiver.run()).rejects.toThrow(`${transcript} is damaged`);
    expect(archiver.packedOf(kept).map(gunzip)).toEqual([textOf(kept)]);

    fs.writeFileSync(transcript, backup);
    await archiver.run();
    expect(checkArchive(archiver.context.settings, OPTIONS).slice(1)).toMatchObject([
      { status: "warn", message: expect.stringContaining(sideFile) },
    ]);
    expect(archiver.putBack(gone).restored).toEqual([gone.file]);
  });

  it("to a record keeps its files, and a newer release's record is left alone", async () => {
    const home = makeHome();
    const archiver = createArchiver(home);
    const [torn, newer, escaping] = [talk(home), talk(home), talk(home)];
    await archiver.run();
    const edit = (session, change) => {
      const file = path.join(archiver.folderOf(session), "session.json");
      home.write(file, change(home.read(file)));
    };
    edit(torn, (text) => text.slice(0, 50));
    home.write(torn.file, textOf(torn).replace("Hello", "Howdy"));
    edit(newer, (text) => text.replace('"version":1', '"version":99'));
    edit(escaping, (text) => text.replace('"path":"', '"path":"../'));
    const [tornFiles, newerFiles] = [torn, newer].map((session) => readTree(archiver.folderOf(session)));
    expect(() => archiver.putBack(escaping)).toThrow("is damaged");
    remove(escaping.file);

    await expect(archiver.run()).rejects.toThrow("written by a newer agentcron");
    expect(readTree(archiver.folderOf(newer))).toEqual(newerFiles);
    expect(gunzip(archiver.packedOf(torn)[0])).toBe(textOf(torn));
    expect(Object.values(readTree(path.join(archiver.dir, "agentcron-damaged")))).toEqual(Object.values(tornFiles));
    expect(await forgetSession(archiver.context, escaping.id)).toEqual([expect.stringMatching(/^Removed/)]);
  });
});

describe("what is kept", () => {
  it("is the newest that fit in maxSize, and status says so", async () => {
    const home = makeHome();
    const archiver = createArchiver(home);
    const aged = (days, bytes) => {
      return talk(home, { start: `2026-03-${20 - days}T09:00:00Z` }, noise(bytes));
    };
    const options = { maxSize: 28_000 };
    const [old, middle] = [aged(9, 10_000), aged(5, 10_000)];
    await archiver.run(options);
    const [recent, huge] = [aged(2, 10_000), aged(1, 50_000)];
    expect((await archiver.run(options)).summary).toMatch(/^Archived 1 session, and removed 1 old copy/);
    expect(archiver.ids()).toEqual([middle.id, recent.id].sort());
    expect((await archiver.run(options)).unchanged).toBe(true);
    expect(describeState(archiver.context.settings, options).at(-1)).toMatch(/maxSize of 27 KB. 1 copy was removed/);

    await archiver.run();
    expect(archiver.ids()).toEqual([old, middle, recent, huge].map(({ id }) => id).sort());
    expect(describeState(archiver.context.settings, OPTIONS).join()).not.toContain("maxSize");
  });

  it("includes the old parent of a newer fork, without which the fork is not resumable", async () => {
    const home = makeHome();
    const archiver = createArchiver(home);
    const [parent, other] = [new CodexTranscript(home).prompt(noise(10_000)), talk(home, {}, noise(10_000))];
    const fork = new CodexTranscript(home, { meta: { history_base: { thread_id: parent.id } } }).prompt("Fork");
    setAge(parent.file, 9);
    setAge(other.file, 5);
    await archiver.run({ maxSize: 15_000 });
    expect(archiver.ids()).toEqual([parent.id, fork.id].sort());

    remove(parent.file, fork.file);
    expect((await forgetSession(archiver.context, parent.id))[1]).toContain(`${fork.id} cannot be resumed`);
    const catalog = openCatalog(archiver.context, true);
    expect(isResumable(catalog, catalog.byId(fork.id))).toBe(false);
  });

  it("leaves out what is excluded or forgotten, and doctor names what was copied earlier", async () => {
    const home = makeHome();
    const archiver = createArchiver(home, { exclude: ["/secret"] });
    const [wanderer, forgotten] = [talk(home), talk(home, {}, "Forget this")];
    talk(home, { cwd: "/secret/app" });
    expect((await archiver.run({}, { dryRun: true })).summary).toBe("Would archive 2 sessions");
    expect(fs.existsSync(archiver.dir)).toBe(false);
    await archiver.run();
    const before = textOf(wanderer);
    wanderer.prompt("In secret", { cwd: "/secret" });
    await forgetSession(archiver.context, "Forget this");
    forgotten.prompt("More");
    await archiver.run();
    const packed = Object.keys(readTree(archiver.dir)).filter((name) => name.endsWith(".gz"));
    expect(packed.map((name) => gunzip(path.join(archiver.dir, name)))).toEqual([before]);
    expect(checkArchive(archiver.context.settings, OPTIONS).map(({ message }) => message)).toEqual([
      expect.stringMatching(/^1 session in ~\/.llm\/agentcron-archive, \d+ B of 1 GB$/),
      `"exclude" now covers 1 session archived earlier: ${wanderer.id}`,
    ]);
  });

  it("is nothing while it is off, which doctor says", () => {
    const home = makeHome();
    talk(home);
    expect(checkWithoutArchive(createArchiver(home).context.settings)).toMatchObject([
      { status: "warn", message: expect.stringContaining("Claude will delete 1 session, each 30 days after") },
    ]);
  });
});

describe("the folder", () => {
  it("is named by doctor if others can read it, or if it sessions were left behind in it", async () => {
    const home = makeHome();
    const archiver = createArchiver(home);
    const session = talk(home);
    await archiver.run();
    const warnings = (options) => checkArchive(archiver.context.settings, { ...OPTIONS, ...options }).slice(1);
    const obey = ([{ fix }]) => execFileSync("sh", ["-c", fix.replace(/^.*?run: /i, "")]);
    execFileSync("chmod", ["-R", "go+rX", archiver.dir]);
    expect(warnings()).toMatchObject([{ message: "Other users can read 1 unredacted copy" }]);
    obey(warnings());
    expect(warnings()).toEqual([]);

    const moved = { dir: home.at("new disk") };
    talk(home);
    remove(session.file);
    await archiver.run(moved);
    expect(warnings(moved)).toMatchObject([{ message: expect.stringContaining("holds 1 session that") }]);
    obey(warnings(moved));
    expect(warnings(moved)).toEqual([]);
  });

  it("may be a link, but not to the vault or to nothing", async () => {
    const home = makeHome();
    const archiver = createArchiver(home);
    talk(home);
    const dir = home.at("link");
    fs.symlinkSync(archiver.context.settings.vault, dir);
    fs.mkdirSync(archiver.context.settings.vault, { recursive: true });
    await expect(archiver.run({ dir: `${dir}/copies` })).rejects.toThrow("is inside the vault");
    remove(archiver.context.settings.vault);
    await expect(archiver.run({ dir })).rejects.toThrow("is neither a folder nor a link to one");
  });

  it("of every archive job, and the one left behind, lose a session that is forgotten by its note", async () => {
    const home = makeHome();
    const archiveDirs = [home.at("one"), home.at("two")];
    const archiver = createArchiver(home, { archiveDir: archiveDirs[0], archiveDirs });
    talk(home);
    const dirs = [archiver.dir, ...archiveDirs];
    for (const dir of dirs) await archiver.run({ dir });
    await archiver.save();
    await forgetSession(archiver.context, archiver.note().file);
    for (const dir of dirs) await archiver.run({ dir });
    expect(dirs.flatMap((dir) => Object.keys(readTree(dir))).filter((name) => name.endsWith(".gz"))).toEqual([]);
  });
});

describe("the config", () => {
  const parse = (config) => parseConfig(config, { home: "/home/al", env: {} }, createApp("").types);
  const withOptions = (options) => ({ jobs: { keep: { type: "archive", ...options } } });

  it("has the job by default, and tells everything else where its folder is", async () => {
    const byDefault = (await parse({})).jobs.find(({ name }) => name === "archive");
    expect(byDefault.options).toMatchObject({ maxSize: 5 * 2 ** 30 });
    const { settings, jobs } = await parse(withOptions({ dir: "~/copies", maxSize: "1.5 mb" }));
    expect([settings.archiveDir, jobs.at(-1).options.maxSize]).toEqual(["/home/al/copies", 1.5 * 2 ** 20]);
    const twice = await parse({ jobs: { near: { type: "archive" }, far: { type: "archive", dir: "/far" } } });
    expect(twice.settings.archiveDirs).toEqual([twice.settings.archiveDir, "/far"]);
  });

  it.each([
    [{ dir: "~/2ndBrain/copies" }, /jobs.keep: ~\/2ndBrain\/copies is inside the vault/],
    [{ maxSize: 5 }, /jobs.keep.maxSize: 5 is not a size/],
    [{ maxSize: "0GB" }, /"0GB" is not a size above zero/],
  ])("refuses %j", (options, message) => expect(parse(withOptions(options))).rejects.toThrow(message));

  it("stays valid as users wrote it before there was an archive", async () => {
    const own = { type: "command", run: "tar c ." };
    for (const name of ["archive", "Archive"])
      expect((await parse({ jobs: { [name]: own } })).jobs.filter((job) => /archive/i.test(job.name))).toMatchObject([
        { name, type: "command" },
      ]);
    await expect(parse({ llmDir: "~/2ndBrain/.llm", jobs: { archive: false } })).resolves.toBeDefined();
  });
});
