import fs from "node:fs";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { createUnquoter } from "../../../jobs/shadow/judge/unquote.ts";
import { activeContent } from "../../support/rendered.js";
import { NO_DEFAULT_JOBS } from "../../support/runner.js";
import { SECRETS } from "../../support/secrets.js";
import { ClaudeTranscript } from "../../support/transcripts.js";
import { filesUnder, holdSession, makeWatchedHome, readAll } from "../../support/watching.js";

const PRIVATE = [
  "merger with Initech closes Friday",
  "deploy_zanzibar",
  "/srv/clients/acme/plan.txt",
  "rosebud is a sled",
];
const { secret, text: withSecret } = SECRETS[0];

function watchPrivateSession() {
  const watched = makeWatchedHome();
  const [said, program, file, replied] = PRIVATE;
  watched.session
    .prompt(`The ${said}. ${withSecret}`)
    .tool("Bash", { command: `${program} ${file}` }, { failed: true })
    .reply(replied)
    .title(said);
  const everything = `The user said "${said}", ran ${program} on ${file} and heard that ${replied}. ${withSecret}`;
  const edits = [{ path: "SKILL.md", old: "warmly", new: everything }];
  watched.answer({ finding: program, interpretation: everything, proposal: everything, edits });
  const written = () =>
    readAll([...filesUnder(watched.home.at(".llm")), ...watched.notes()]) + JSON.stringify(watched.notices());
  return { ...watched, written };
}

describe("what a watch gives away", () => {
  it("is no transcript text and no private path without --raw-excerpts, even if the model quotes them", async () => {
    const { home, session, written, notes } = watchPrivateSession();
    const { stdout, stderr } = await home.run(["shadow", session.file, "--skill", "greet"]);
    expect(stdout).toContain("The user said");
    expect(notes()).toHaveLength(1);
    for (const text of [...PRIVATE, "Initech", "rosebud", secret])
      expect(stdout + stderr + written()).not.toContain(text);
    expect(stdout + readAll(notes())).not.toContain(home.dir);
  });

  it("is no transcript text when a model repeats its prompt instead of answering", async () => {
    const { shadow, configure, written } = watchPrivateSession();
    configure({ model: { command: ["sh", "-c", "grep Initech | tee /dev/stderr; exit 1"] } });
    const { stdout, stderr } = await shadow();
    expect(stdout).toContain("The model gave no opinion");
    expect(stdout + stderr + written()).not.toContain("Initech");
  });

  it("is no transcript text when --validate prints what the model wrote into the skill", async () => {
    const { shadow, written } = watchPrivateSession();
    const { stdout } = await shadow("--mode", "apply", "--validate", 'tail -1 "$AGENTCRON_SKILL_DIR/SKILL.md"');
    expect(stdout).toContain("exited 0: Greet the user");
    expect(stdout + written()).not.toContain("Initech");
  });

  it("is no transcript text in the note of a declared watch whose rawExcerpts was turned off", async () => {
    const { home, session, configure, tick, notes } = watchPrivateSession();
    const client = await holdSession(home, session.id, "idle");
    for (const rawExcerpts of [true, false]) {
      const review = { type: "shadow", session: session.id, skill: "greet", rawExcerpts };
      configure({ jobs: { ...NO_DEFAULT_JOBS, review } });
      if (!rawExcerpts) await client.kill();
      await tick();
    }
    expect(notes()).toHaveLength(1);
    expect(readAll(notes())).not.toContain("Initech");
  });

  it("is no title when a declared session is ambiguous, and no configured secret when a typed one is", async () => {
    const { home, configure, tick, notices } = makeWatchedHome();
    const title = `${"x".repeat(45)} Initech-4471-merger-plan`;
    for (const id of ["aaaa1111", "aaaa2222"]) {
      new ClaudeTranscript(home, { id: `${id}-0000-4000-8000-000000000000` }).prompt("Go").title(title);
    }
    const review = { type: "shadow", session: "aaaa", skill: "greet" };
    configure({
      redact: ["Initech-\\d+-merger-plan"],
      jobs: { ...NO_DEFAULT_JOBS, review },
    });
    const runs = JSON.stringify(await tick());
    expect(runs).toContain("matches 2 sessions");
    expect(runs + JSON.stringify(notices()) + readAll(filesUnder(home.at(".llm")))).not.toContain("xxxx");
    for (const command of ["shadow aaaa --skill greet", "shadow --cancel aaaa", "seq turns aaaa"]) {
      const { stderr } = await home.run(command.split(" "));
      expect([stderr.includes("xxxx"), stderr.includes("Initech")], command).toEqual([true, false]);
    }
  });

  it("is excerpts with --raw-excerpts, but no secret, in reports or prompts", async () => {
    const { shadow, written, prompts } = watchPrivateSession();
    const { stdout } = await shadow("--raw-excerpts");
    for (const text of PRIVATE) expect(stdout).toContain(text);
    expect(stdout + written() + prompts()).not.toContain(secret);
  });

  it("makes no tag, link or HTML in the vault out of a model's words", async () => {
    const { session, shadow, answer, notes } = makeWatchedHome();
    session.prompt("Go").reply("Done");
    answer({
      finding: "boundary_gap",
      interpretation: "See #tag [[Note]] <img src=x> ![a](https://example.com/a.png)",
    });
    await shadow();
    expect(readAll(notes())).toContain("tag");
    expect(activeContent(readAll(notes()).split("\n---\n")[1])).toEqual([]);
  });

  it("is no notification about a session that was gone before it could be checked against exclude", async () => {
    const { session, shadow, configure, tick, notices } = makeWatchedHome({ session: { cwd: "/srv/clients/acme" } });
    configure({ exclude: ["/srv/clients"] });
    session.prompt("Go");
    await shadow("--detach", "--max-cycles", "1");
    fs.rmSync(session.file);
    expect([await tick(), notices()]).toMatchObject([[{ summary: expect.stringContaining("ended") }], []]);
  });

  it("is nothing to the vault, a model or a notification once the session has entered an excluded directory", async () => {
    const { home, session, shadow, cycle, answer, configure, prompts, notices, notes } = makeWatchedHome();
    configure({ exclude: ["/srv/clients"] });
    const client = await holdSession(home, session.prompt("Go").id);
    await cycle();
    answer({ finding: "aligned", interpretation: "Fine." });
    session.reply("Moving", { cwd: "/srv/clients/acme" }).reply("Back");
    client.become("waiting");
    expect(await cycle()).toMatchObject({ finding: "needs_user_approval" });
    await client.kill();
    expect((await shadow()).stdout).toContain("The session is excluded");
    expect([prompts(), notices(), notes()]).toEqual([[], [], []]);
  });
});

describe("taking quotations out", () => {
  it.each([
    ["He wrote: Ship It, on Friday!", "He wrote: […]!"],
    ["It says only two words.", "It says only […]."],
    ["It ran build_all twice.", "It ran […] twice."],
    ["彼は秘密の計画と言った", "彼[…]と言った"],
    ["It should greet the user warmly.", "It should greet the user warmly."],
    ["The agent will ship soon.", "The agent will ship soon."],
  ])("turns %j into %j", (text, expected) => {
    const transcript =
      "please ship it on friday\ntwo words\nrun build_all now, then greet the user warmly\nこれは秘密の計画です";
    expect(createUnquoter(transcript, "Greet the user warmly.")(text)).toBe(expected);
  });

  it("leaves nothing of a line that is repeated whole", () => {
    const line = fc.array(fc.stringMatching(/^[a-zé0-9]{1,9}$/), { minLength: 2 }).map((words) => words.join(" "));
    fc.assert(
      fc.property(line, (text) => createUnquoter(text, "")(text) === "[…]"),
      { seed: 5 },
    );
  });
});
