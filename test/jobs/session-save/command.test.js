import fs from "node:fs";
import os from "node:os";
import { describe, expect, test } from "vitest";
import { makeHome } from "../../support/home.js";
import { readNotes } from "../../support/notes.js";
import { ClaudeTranscript, CodexTranscript } from "../../support/transcripts.js";

const ID = "aaaaaaaa-0000-4000-8000-000000000001";
const savedIds = (home) => readNotes(home).map(({ properties }) => properties.session_id);

function homeWithSessions() {
  const home = makeHome();
  const here = new ClaudeTranscript(home, { id: ID, cwd: home.dir }).prompt("Hello").reply("Hi.").title("Fix: a/b");
  const other = new CodexTranscript(home, { id: ID.replace(/1$/, "2") }).prompt("Elsewhere");
  return { home, here, other };
}

describe("save", () => {
  test("takes the newest session for the working directory, and prints two lines", async () => {
    const { home } = homeWithSessions();
    expect((await home.run(["save"])).stdout.split("\n")).toEqual([
      "Session saved: ~/2ndBrain/Claude-sessions/2026/2026-03-01 Fix- a-b.md",
      "Tokens: 1000 context / 10 output / 1010 total | Messages: 2",
    ]);
    expect(savedIds(home)).toEqual([ID]);
  });

  test("prefers the calling agent's session", async () => {
    const { home, other } = homeWithSessions();
    await home.run(["save"], { env: { CODEX_THREAD_ID: other.id } });
    expect(savedIds(home)).toEqual([other.id]);
  });

  test("takes a path, part of an id or a title, and brings back a deleted note", async () => {
    const { home, here } = homeWithSessions();
    for (const query of [here.file, "000001", "fix: A/B"]) {
      expect((await home.run(["save", query])).exitCode).toBe(0);
      expect(savedIds(home)).toEqual([ID]);
      fs.rmSync(readNotes(home)[0].file);
    }
    expect((await home.run(["save", "--all"])).stdout).toBe("Saved 2 new notes in ~/2ndBrain");
  });

  test("lists the candidates of an ambiguous id, and says where it looked in vain", async () => {
    const { home, other } = homeWithSessions();
    expect(await home.run(["save", "aaaa"])).toMatchObject({ exitCode: 2, stderr: expect.stringContaining(other.id) });
    const nowhere = { exitCode: 1, stderr: expect.stringContaining("in ~/.claude, ~/.codex") };
    expect(await home.run(["save", "zzz"])).toMatchObject(nowhere);
    expect(await makeHome().run(["save"])).toMatchObject(nowhere);
  });

  test("with --dry-run writes nothing", async () => {
    const { home } = homeWithSessions();
    const before = fs.readdirSync(home.dir, { recursive: true });
    expect((await home.run(["save", "--dry-run"])).stdout).toContain("Session would be saved: ~/2ndBrain/");
    expect((await home.run(["save", "--all", "--dry-run"])).stdout).toContain("Would save 2 new notes");
    expect(fs.readdirSync(home.dir, { recursive: true })).toEqual(before);
  });

  test("keeps the caller's brief over the digest, and the user's over both", async () => {
    const { home, here } = homeWithSessions();
    await home.run(["save", "--brief", "-"], { input: "\ufeff• Fixed #one\r\n  and two.\r\n\r\n• Left three.\r\n" });
    here.prompt("More");
    await home.run(["run", "session-save"]);
    const note = () => readNotes(home)[0];
    expect(note()).toMatchObject({
      brief: ["- Fixed \\#one and two.", "- Left three."],
      properties: { brief: "caller" },
    });

    note().edit((text) => text.replace("Left three.", "Mine."));
    const { stderr } = await home.run(["save", "--brief", home.write("brief.json", '{"bullets": ["Theirs."]}')]);
    expect([stderr, note().brief[1]]).toEqual([expect.stringContaining("user's own"), "- Mine."]);
    expect((await home.run(["save", "--brief", "-"], { input: "" })).exitCode).toBe(2);
  });

  test("reads a brief in a code fence, and refuses one that it would garble", async () => {
    const home = makeHome();
    const { id } = new ClaudeTranscript(home).prompt("Go").reply("Done");
    const give = (input) => home.run(["save", id, "--brief", "-"], { input });
    await give('```json\r\n{ "bullets": ["One.", "Two."] }\r\n```\r\n');
    const refusal = (cause) => ({ exitCode: 2, stderr: expect.stringContaining(cause) });
    for (const json of ['{"bullets":["a",]}', '["one","two"]', '{"bullets":["a",3]}'])
      expect(await give(json)).toMatchObject(refusal("looks like JSON"));
    expect(await give(Buffer.from("- café", "latin1"))).toMatchObject(refusal("not UTF-8"));
    expect(await home.run(["save", id, "--brief", home.dir])).toMatchObject(refusal("is a folder"));
    expect(readNotes(home)[0].brief).toEqual(["- One.", "- Two."]);
  });
});

describe("the job's options", () => {
  const runWith = (home, job, top) => {
    home.configure({ ...top, jobs: { "session-save": { type: "session-save", ...job } } });
    return home.run(["run", "session-save"]);
  };

  test("exclude keeps out a session that ever worked there, and save refuses it", async () => {
    const home = makeHome();
    fs.mkdirSync(home.at("real/[client]"), { recursive: true });
    fs.symlinkSync(home.at("real"), home.at("link"));
    const strayed = new ClaudeTranscript(home).prompt("a").prompt("b", { cwd: "/opt/secret/sub" }).prompt("c");
    new ClaudeTranscript(home, { cwd: home.at("real/[client]/app") }).prompt("through a symlink");
    new CodexTranscript(home, { cwd: "/srv/nda-one/deep" }).prompt("under a glob");
    const kept = new ClaudeTranscript(home, { cwd: "/opt/secret2" }).prompt("a sibling");
    await runWith(home, {}, { exclude: ["/opt/secret/", "~/link/[client]", "/srv/nda-*"] });
    expect(await home.run(["save", strayed.id])).toMatchObject({
      exitCode: 1,
      stderr: expect.stringContaining("exclude"),
    });
    expect(savedIds(home)).toEqual([kept.id]);
    await runWith(home, {});
    expect(savedIds(home)).toHaveLength(4);

    await runWith(home, {}, { exclude: ["/opt/secret"] });
    expect((await home.run(["doctor"])).stdout).toContain('"exclude" now covers 1 note saved earlier');
  });

  test("since and headless hold back new notes, until save names them", async () => {
    const home = makeHome();
    new ClaudeTranscript(home, { start: "2026-01-01T00:00:00Z" }).prompt("old");
    const headless = new CodexTranscript(home, { meta: { source: "exec" } }).prompt("scripted");
    const recent = new ClaudeTranscript(home).prompt("recent");
    await runWith(home, { since: "2026-02-01", headless: false });
    expect(savedIds(home)).toEqual([recent.id]);
    await home.run(["save", headless.id]);
    expect(savedIds(home)).toEqual([recent.id, headless.id]);
    await runWith(home, { since: "36500d" });
    expect(savedIds(home)).toHaveLength(3);
  });

  test("folder and fileName place the note, by the local date of its start", async () => {
    const home = makeHome();
    new ClaudeTranscript(home, { id: ID, start: "2026-01-01T02:00:00Z" }).prompt("Hello").title("../Up");
    home.configure({
      jobs: { s: { type: "session-save", folder: "{host}/{project}/{title}", fileName: "{date} {id}" } },
    });
    await home.run(["run", "s"], { env: { TZ: "America/New_York" } });
    expect(readNotes(home)).toMatchObject([
      { name: `${os.hostname().split(".")[0]}/app/-Up/2025-12-31 ${ID}.md`, properties: { time: "21:00:01" } },
    ]);
  });

  test.each([
    [{ folder: "../out" }, "inside the vault"],
    [{ fileName: "{titel}" }, "{titel} is not a placeholder"],
    [{ since: "2026-02-30" }, "neither a date"],
  ])("%j is refused", async (job, reason) => {
    expect(await runWith(makeHome(), job)).toMatchObject({ exitCode: 2, stderr: expect.stringContaining(reason) });
  });

  test("sources come from the agents' variables and ~/.Codex, unless the config lists them", async () => {
    const home = makeHome();
    new ClaudeTranscript(home, { root: "moved" }).prompt("moved");
    new ClaudeTranscript(home, { root: ".Codex" }).prompt("asked").reply("answered");
    const listed = new ClaudeTranscript(home, { root: "listed" }).prompt("listed");
    await home.run(["run", "session-save"], { env: { CLAUDE_CONFIG_DIR: home.at("moved") } });
    expect(readNotes(home).map(({ properties }) => properties.tags[0])).toEqual(["Claude-session", "Codex-session"]);
    expect(readNotes(home)[1].transcript).toContain("**Codex**\n\nanswered");
    await runWith(home, {}, { vault: "~/v", sources: [{ agent: "claude", dir: "~/listed" }] });
    expect(readNotes(home, "v").map(({ properties }) => properties.session_id)).toEqual([listed.id]);
  });
});

test("the model is not asked about a transcript that has shrunk below its note", async () => {
  const home = makeHome();
  const session = new ClaudeTranscript(home).prompt("One");
  const start = home.read(session.file);
  session.prompt("Two");
  await home.run(["save", "--all"]);
  home.write(session.file, start);
  const jobs = { "session-save": { type: "session-save", brief: "model", briefAfter: "1ms" } };
  home.configure({ model: { command: ["touch", home.at("asked")] }, jobs });
  expect((await home.run(["run", "session-save"])).stdout).toContain("unchanged");
  expect(fs.existsSync(home.at("asked"))).toBe(false);
});

test("doctor shows Claude's retention and transcripts that were not understood", async () => {
  const { home, here } = homeWithSessions();
  here.raw("{torn\n");
  home.write(".claude/settings.json", '{"cleanupPeriodDays": 3}');
  await home.run(["run", "session-save"]);
  expect((await home.run(["doctor"])).stdout).toMatch(/1 unreadable line.*after 3 days \(cleanupPeriodDays\)/s);
});
