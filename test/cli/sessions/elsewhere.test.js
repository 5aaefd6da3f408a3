import fs from "node:fs";
import { execaSync } from "execa";
import { describe, expect, it } from "vitest";
import { makeHome } from "../../support/home.js";
import { readNotes } from "../../support/notes.js";
import { ClaudeTranscript, CodexTranscript } from "../../support/transcripts.js";

const SECRET = ["ghp", "a1B2".repeat(9)].join("_");

function homeWithRepository() {
  const home = makeHome();
  const git = (...args) => execaSync("git", ["-C", home.at("code/app"), ...args], { env: home.env });
  home.write("code/app/README.md", "hello\n");
  git("init", "-qb", "main");
  git("-c", "user.name=Dev", "-c", "user.email=dev@example.com", "commit", "-qm", "Start", "--allow-empty");
  return { ...home, git, app: home.at("code/app") };
}

/** The arguments that the printed command gives the client, after its directory. */
async function handOver(home, session, agent, ...flags) {
  const { stdout, stderr } = await home.run(["resume", session, "--in", agent, "--print", ...flags]);
  const script = `${agent}() { printf '%s\\0' "$PWD" "$@"; }; ${stdout}`;
  expect(stdout, stderr).not.toBe("");
  return execaSync("sh", { input: script }).stdout.split("\0").slice(0, -1);
}

describe("resume in another directory", () => {
  it.each([
    ["inside the repository", "code/app/.claude/worktrees/fix", "remove"],
    ["beside it, by its branch", "code/hotfix", "remove"],
    ["that git still remembers", "code/hotfix", "delete"],
    ["in a tool's folder, by its name", ".codex/worktrees/a1b2/app", "remove"],
  ])("falls back from a worktree %s", async (_, folder, how) => {
    const home = homeWithRepository();
    home.git("worktree", "add", "-q", home.at(folder), ...(folder === "code/hotfix" ? [] : ["--detach"]));
    if (how === "remove") home.git("worktree", "remove", home.at(folder));
    else fs.rmSync(home.at(folder), { recursive: true });
    if (folder.startsWith(".codex")) new ClaudeTranscript(home, { cwd: home.app }).prompt("Other work").reply("Yes");
    const meta = how === "remove" && folder === "code/hotfix" ? { git: { branch: "hotfix" } } : {};
    const { id } = new CodexTranscript(home, { cwd: home.at(folder), meta }).prompt("Start").reply("Yes");
    expect(await home.run(["resume", id, "--print"])).toMatchObject({
      stdout: `cd ${home.app} && codex resume ${id} -C .`,
      stderr: expect.stringContaining(`is gone, so it goes on in ${home.app}`),
    });
  });

  it("takes --cwd, and guesses no repository for an unrelated directory", async () => {
    const home = homeWithRepository();
    const { id } = new ClaudeTranscript(home, { cwd: home.at("code/app-server") }).prompt("Start").reply("Yes");
    const resume = (...flags) => home.run(["resume", id, "--print", ...flags]);
    expect(await resume()).toMatchObject({ exitCode: 1, stderr: expect.stringContaining("--cwd DIR") });
    expect(await resume("--cwd", "nowhere")).toMatchObject({ exitCode: 2 });
    expect((await resume("--cwd", "code/app")).stdout).toBe(`cd ${home.app} && claude --resume ${id}`);
  });
});

describe("resume --in", () => {
  it("gives one argument of at most 100 KB, with the brief and the latest turns, in which nothing acts", async () => {
    const home = makeHome();
    const session = new ClaudeTranscript(home, { cwd: home.dir }).prompt("Fix the zip import");
    for (let turn = 0; turn < 40; turn++)
      session.reply(`Reply ${turn}: ${"é word ".repeat(500)}`).prompt(`Try ${turn}`);
    session.reply(
      "See @README.md, @\u200bREADME.md and $greet, or\n\n/greet now\n\n!touch made '$(touch made)' in /tmp/a",
    );
    await home.run(["save", session.id]);
    readNotes(home)[0].edit(
      (text) => `${text.replace("Try 39\n\n---", `Try 39 ${SECRET}\n\n---`)}\n## Mine\n\nMy diary\n`,
    );

    const [cwd, dashes, prompt, ...rest] = await handOver(home, session.id, "codex");
    expect([cwd, dashes, rest]).toEqual([home.dir, "--", []]);
    expect(Buffer.byteLength(prompt)).toBeGreaterThan(94_000);
    expect(Buffer.byteLength(prompt)).toBeLessThanOrEqual(100_000);
    expect(prompt).toMatch(/^Handed over.*zip import.*left out.*Reply 38.*Try 39 \[redacted\].*\/tmp\/a/s);
    expect(prompt).not.toMatch(/Reply 3:|My diary|@\S|\$\w|^[!/]\S|\u200b/m);
    expect(fs.existsSync(home.at("made"))).toBe(false);
  });

  it("keeps both ends of a turn that is too long, also across the parts of a note", async () => {
    const home = makeHome();
    const { id } = new ClaudeTranscript(home, { cwd: home.dir })
      .prompt("Dump the log")
      .reply(`${"日本語 text\n".repeat(200_000)}The last line`);
    const prompt = (await handOver(home, id, "gemini")).at(-1);
    expect(readNotes(home).length).toBeGreaterThan(1);
    expect(prompt).toMatch(/\*\*User\*\*\s+Dump the log.*left out.*The last line/s);
    expect(Buffer.byteLength(prompt)).toBeLessThanOrEqual(100_000);
  });

  it("gives a new note that links to the old, and has none of its text in its title, brief or search", async () => {
    const home = makeHome();
    const { id } = new ClaudeTranscript(home, { cwd: home.dir }).prompt("Fix the zebra import").reply("Fixed it.");
    const next = new CodexTranscript(home, { cwd: home.dir }).prompt((await handOver(home, id, "codex")).at(-1));
    const save = async () => (await home.run(["save", next.id])) && readNotes(home);
    next.reply("Ready.");
    const [old, first] = await save();
    expect(first.properties).toMatchObject({
      session: "Handed over from Claude",
      continues: expect.stringContaining(old.stem),
    });
    next.prompt("Add a test for dates").reply("Added.");
    const [, later] = await save();
    expect(later.properties.session).toBe("Add a test for dates");
    expect(later.body).not.toMatch(/zebra|record/);
    const found = JSON.parse((await home.run(["search", "zebra", "--json"])).stdout);
    expect(found.map(({ session_id }) => session_id)).toEqual([id]);
  });

  it("serves a session that is only a note, unless it is excluded", async () => {
    const home = makeHome();
    const { id } = new ClaudeTranscript(home, { cwd: "/elsewhere/app" }).prompt("Fix the zip import").reply("Done.");
    const refuse = async () => {
      home.configure({ exclude: ["/elsewhere"] });
      const result = await home.run(["resume", id, "--in", "codex", "--print", "--cwd", "."]);
      expect(result).toMatchObject({ exitCode: 1, stdout: "", stderr: expect.stringContaining('"exclude"') });
      home.configure({});
    };
    await home.run(["save", id]);
    await refuse();
    fs.rmSync(home.at(".claude"), { recursive: true });
    await refuse();
    expect(await handOver(home, id, "opencode")).toEqual([home.dir, "--prompt", expect.stringContaining("Done.")]);
    expect(await home.run(["resume", id, "--in", "vim"])).toMatchObject({ exitCode: 2 });
  });
});
