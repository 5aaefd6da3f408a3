import fs from "node:fs";
import path from "node:path";
import { describe, expect, it } from "vitest";
import { makeHome } from "../../support/home.js";
import { describeNeeding } from "../../support/needs.js";
import { createSaver, readNotes } from "../../support/notes.js";
import { makeTmuxHome, sessionId } from "../../support/tmux.js";
import { ClaudeTranscript, CodexTranscript } from "../../support/transcripts.js";

const idOf = (letter) => `00000000-0000-4000-8000-${letter.repeat(12)}`;
const [ZIP, GONE, DOCS, UNSAVED] = [..."abcd"].map(idOf);

/** One session with a gap of a day, one that is only a note, one of Codex, and one that is not saved yet. */
async function makeHistory() {
  const home = makeHome();
  const zip = new ClaudeTranscript(home, { id: ZIP }).title("Zip error").prompt("Fix the zip error");
  zip.at(Date.parse("2026-03-01T09:10:00Z")).tool("Bash", { command: 'git commit -m "Close the [[archive]]"' });
  zip.reply("Closed the archive before reading it.");
  zip.at(Date.parse("2026-03-03T09:00:00Z")).prompt("And the tar?").reply("Added the same fix for tar files.");
  const gone = new ClaudeTranscript(home, { id: GONE, cwd: "/home/dev/site", start: "2026-03-02T14:00:00Z" });
  gone.title("Build: it's slow").prompt("Speed up the build").reply("Cached the hatchling zip step.");
  new CodexTranscript(home, { id: DOCS, start: "2026-03-02T08:00:00Z" }).prompt("Write the docs").reply("Wrote them.");
  await createSaver(home).save();
  fs.rmSync(gone.file);
  new ClaudeTranscript(home, { id: UNSAVED, start: "2026-03-04T09:00:00Z" }).prompt("Tidy up").reply("Tidied.");
  const json = async (...args) => JSON.parse((await home.run([...args, "--json"])).stdout);
  return {
    ...home,
    zip,
    json,
    ids: async (...args) => (await json(...args)).map(({ session_id }) => session_id),
    noteOf: (id) => readNotes(home).find(({ text }) => text.includes(`session_id: ${id}`)),
  };
}

describe("sessions", () => {
  it("lists transcripts and notes together, newest first", async () => {
    const home = await makeHistory();
    const rows = await home.json("sessions");
    expect(rows.map(({ session_id }) => session_id)).toEqual([UNSAVED, ZIP, GONE, DOCS]);
    expect(rows[0]).toMatchObject({ note: null, resumable: true, state: "stopped" });
    expect(rows[2]).toEqual({
      session_id: GONE,
      agent: "claude",
      title: "Build: it's slow",
      project: "site",
      cwd: "/home/dev/site",
      started: expect.stringMatching(/^2026-03-02T14:00:0/),
      updated: "2026-03-02T14:00:03.000Z",
      state: "unknown",
      activity: null,
      pane: null,
      note: home.noteOf(GONE).file,
      resumable: false,
      stopped_by: null,
      waiting_for: null,
      resets_at: null,
    });
    expect((await home.run(["sessions", "--limit", "3"])).stdout.split("\n")).toEqual([
      "2026-03-04  claude   app   dddddddd  Tidy up",
      "2026-03-03  claude   app   aaaaaaaa  Zip error",
      "2026-03-02  claude*  site  bbbbbbbb  Build: it's slow",
    ]);
  });

  it("filters by project, agent, and when something was said", async () => {
    const home = await makeHistory();
    expect(await home.ids("sessions", "--since", "2026-03-02", "--until", "2026-03-02")).toEqual([GONE, DOCS]);
    expect(await home.ids("sessions", "--project", "APP", "--agent", "Codex")).toEqual([DOCS]);
    expect(await home.ids("sessions", "--since", "yesterday")).toEqual([]);
  });

  it.each([
    [["--agent", "vim"], /--agent is "vim"\. Give claude/],
    [["--since", "last week"], /--since is "last week"\. Give a date/],
    [["--since", "today", "--until", "1w"], /is later than --until/],
  ])("refuses %j", async (flags, message) => {
    expect(await makeHome().run(["sessions", ...flags])).toMatchObject({
      exitCode: 2,
      stderr: expect.stringMatching(message),
    });
  });

  it("takes nothing in a note on trust", async () => {
    const home = makeHome();
    const properties = `session_id: x1\nagent: rm -rf\nsession: "\\x1b]0;x\\x07Key\\nghp_${"aB3xK9".repeat(6)}"\ncwd: [1]\nupdated: 2d\nminutes: lots`;
    home.write("2ndBrain/forged.md", `---\n${properties}\n---\n`);
    home.write(
      "2ndBrain/broken.md",
      "\ufeff---\r\nsession_id: x2\r\nsession: Still here\r\ndate: 2026-03-01\r\ntags: [Codex-session\r\n---\r\n",
    );
    expect(JSON.parse((await home.run(["sessions", "--json"])).stdout)).toMatchObject([
      { session_id: "x2", agent: "codex", title: "Still here", started: "2026-03-01T00:00:00.000Z" },
      { session_id: "x1", agent: null, title: "Key [redacted]", cwd: null, updated: null, resumable: false },
    ]);
  });

  it("gives the true times of a note that was written in another zone", async () => {
    const home = makeHome();
    const { file, id } = new ClaudeTranscript(home, { start: "2026-03-01T23:50:00Z" }).prompt("Stay up").reply("Up.");
    await home.run(["save", id], { env: { TZ: "Asia/Kathmandu" } });
    const list = async () => {
      const args = ["sessions", "--json", "--since", "2026-03-01", "--until", "2026-03-01"];
      const { stdout } = await home.run(args, { env: { TZ: "America/Los_Angeles" } });
      return JSON.parse(stdout).map(({ started, updated }) => [started, updated]);
    };
    const fromTranscript = await list();
    fs.rmSync(file);
    expect(fromTranscript).toHaveLength(1);
    expect(await list()).toEqual(fromTranscript);
  });

  it.each([
    [70, "2026-03-02  claude*  site  bbbbbbbb  Build: it's slow"],
    [50, "2026-03-02  claude*  bbbbbbbb  Build: it's slow"],
    [36, "2026-03-02  bbbbbbbb*  Build: it's…"],
  ])("keeps the title in %i columns", async (columns, line) => {
    const home = await makeHistory();
    const terminal = home.write("terminal.cjs", `Object.assign(process.stdout, { isTTY: true, columns: ${columns} });`);
    const env = { NODE_OPTIONS: `--require ${JSON.stringify(terminal)}` };
    expect((await home.run(["sessions", "--project", "site"], { env })).stdout).toBe(line);
  });

  it("still lists transcripts when the vault has gone, and says so", async () => {
    const home = await makeHistory();
    fs.renameSync(home.at("2ndBrain"), home.at("unmounted"));
    const { stdout, stderr, exitCode } = await home.run(["sessions"]);
    expect([stdout.split("\n").length, exitCode]).toEqual([3, 1]);
    expect(stderr).toContain("is missing, though it was in use");
  });
});

describeNeeding(["tmux"], "sessions that are live", () => {
  it("come first, by how much they need the user, and are counted", async () => {
    const home = makeTmuxHome();
    expect(await home.succeed(["sessions", "--count"])).toBe("");
    const panes = [];
    for (const [number, status] of ["idle", "busy", "waiting"].entries())
      panes.push(await (await home.window()).startAgent("claude", number, { prefix: `STATUS=${status}` }));
    new ClaudeTranscript(home, { id: sessionId(1), cwd: home.at("app") }).prompt("Go on");
    new ClaudeTranscript(home).prompt("Something else").reply("Done.");
    expect(await home.succeed(["sessions", "--count"])).toBe("1 waiting, 1 working");
    const rows = await home.json("sessions");
    expect(rows.map(({ activity, pane }) => [activity, pane])).toEqual([
      ["waiting", panes[2].id],
      ["working", panes[1].id],
      ["idle", panes[0].id],
      [null, null],
    ]);
    expect(await home.json("sessions", "--live")).toEqual(rows.slice(0, 3));
  });
});

describe("search", () => {
  it("ranks notes, shows the match, and gives the rows of sessions", async () => {
    const home = await makeHistory();
    home.write("2ndBrain/Shopping.md", "zip ties");
    home.write("2ndBrain/Copy of zip.md", home.noteOf(ZIP).text);
    expect(await home.ids("search", "ZIP")).toEqual([ZIP, GONE]);
    expect(await home.ids("search", "zip", "--project", "site")).toEqual([GONE]);
    const [row] = await home.json("sessions", "--project", "site");
    expect(await home.json("search", "hatchling")).toEqual([
      { ...row, snippet: "Result: “Cached the hatchling zip step.”", match: "full" },
    ]);
    expect(await home.run(["search", "zip", "--limit", "1"])).toMatchObject({
      stdout: "2026-03-01  claude  app  aaaaaaaa  Zip error\n            Asked: “Fix the zip error”",
      stderr: "1 more match. Add a word, or --limit N.",
      exitCode: 0,
    });
  });

  it("finds the user's own text and a later part, in a note that was moved", async () => {
    const home = await makeHistory();
    const { file, text } = home.noteOf(GONE);
    fs.rmSync(file);
    const moved = home.write("2ndBrain/Work/Slow.md", `${text}\n## Mine\n\nAsk Priya.\n`);
    home.write("2ndBrain/Slow 2.md", `---\nabout: ${GONE}\npart: 2\nagentcron: v2\n---\n\n**User**\n\nTry ccache\n`);
    expect(await home.json("search", "priya", "ccache")).toMatchObject([{ session_id: GONE, note: moved }]);
  });

  it("notices that a file it remembers has become another session's note", async () => {
    const home = await makeHistory();
    expect(await home.ids("search", "hatchling")).toEqual([GONE]);
    fs.renameSync(home.noteOf(GONE).file, home.noteOf(ZIP).file);
    expect(await home.ids("search", "hatchling")).toEqual([GONE]);
  });

  it("says what a near match lacks", async () => {
    const home = await makeHistory();
    const words = ["caching", "hatchlnig", "gradle"];
    expect(await home.json("search", ...words)).toMatchObject([{ session_id: GONE, match: "near", lacks: ["gradle"] }]);
    expect((await home.run(["search", ...words])).stdout).toContain(
      'Near match: lacks "gradle"; has "caching" and "hatchlnig" in another spelling.',
    );
  });

  it("exits 1 if nothing matches", async () => {
    const home = await makeHistory();
    const result = await home.run(["search", "error zip", "--exact", "--json"]);
    expect(result).toMatchObject({ stdout: "[]", stderr: "No match in 3 notes.", exitCode: 1 });
  });
});

describe("open", () => {
  it("finds a session that is only a note by id, title or path", async () => {
    const home = await makeHistory();
    const { file, name } = home.noteOf(GONE);
    for (const query of ["bbbbbbbb", "build: it's slow", file, name])
      expect((await home.run(["open", query, "--path"])).stdout, query).toBe(file);
    home.write("Shopping.md", "zip ties");
    expect(await home.run(["open", "Shopping.md"])).toMatchObject({
      exitCode: 2,
      stderr: expect.stringContaining("not a session's note"),
    });
    expect(await home.run(["open", "4000"])).toMatchObject({
      exitCode: 2,
      stderr: expect.stringContaining("matches 4 sessions"),
    });
    expect(await home.run(["open", "nothing"])).toMatchObject({
      exitCode: 1,
      stderr: expect.stringContaining("No session matches"),
    });
  });

  it("finds a session by the title that the user gave its note", async () => {
    const home = await makeHistory();
    home.noteOf(ZIP).edit((text) => text.replace("session: Zip error", "session: Archives"));
    expect((await home.run(["open", "archives", "--path"])).stdout).toBe(home.noteOf(ZIP).file);
  });

  it("saves first, unless it is a dry run or the session is excluded", async () => {
    const home = await makeHistory();
    const planned = (await home.run(["open", "tidy up", "--dry-run"])).stdout;
    expect(fs.existsSync(planned)).toBe(false);
    expect((await home.run(["open", "tidy up", "--path"])).stdout).toBe(planned);
    expect(home.noteOf(UNSAVED).file).toBe(planned);

    home.zip.prompt("One more thing");
    home.configure({ exclude: ["/home/dev/app"] });
    const { stdout, stderr } = await home.run(["open", ZIP, "--path"]);
    expect(home.read(stdout)).not.toContain("One more thing");
    expect(stderr).toMatch(/may be out of date.*"exclude" covers/);
  });

  it("uses Obsidian where it can, else the editor", async () => {
    const home = await makeHistory();
    const { file } = home.noteOf(GONE);
    for (const name of ["open", "xdg-open", "edit"]) {
      const script = `#!/bin/sh\nprintf '%s\\n' "$@" > "$HOME/opened"\n[ ${name} = edit ] || exit "\${REFUSE:-0}"\n`;
      home.write(`bin/${name}`, script, { mode: 0o755 });
    }
    const opened = async (env) => {
      const all = {
        PATH: `${home.at("bin")}${path.delimiter}${home.env.PATH}`,
        DISPLAY: ":0",
        EDITOR: "edit -w",
        ...env,
      };
      const { exitCode, stderr } = await home.run(["open", GONE], { env: all });
      return exitCode === 0 ? home.read("opened") : stderr;
    };
    expect(await opened()).toBe(`-w\n${file}\n`);
    fs.mkdirSync(home.at("2ndBrain/.obsidian"));
    expect(await opened()).toBe(`obsidian://open?path=${file.replaceAll("/", "%2F").replaceAll(" ", "%20")}\n`);
    expect(await opened({ REFUSE: "4" })).toBe(`-w\n${file}\n`);
    expect(await opened({ DISPLAY: "", SSH_CONNECTION: "remote", EDITOR: "" })).toContain(
      `is not set. The note is ${file}`,
    );
  });
});
