import fs from "node:fs";
import { describe, expect, it, vi } from "vitest";
import { HOUR_MS, MINUTE_MS } from "../../../src/base/duration.ts";
import { makeHome, until } from "../../support/home.js";
import { createSaver, readNotes } from "../../support/notes.js";
import { activeContent, outline } from "../../support/rendered.js";
import { standInModel } from "../../support/stand-in-model.js";
import { ClaudeTranscript } from "../../support/transcripts.js";

const BULLETS = ["Fixed the parser.", "Chose streaming.", "Left the docs open."];
const BRIEF = BULLETS.map((bullet) => `- ${bullet}`);

function quietFor(transcript, ms) {
  const time = new Date(Date.now() - ms);
  fs.utimesSync(transcript.file, time, time);
  return transcript;
}

function setUp(options, settings) {
  const home = makeHome();
  const model = standInModel(home);
  model.reply({ bullets: BULLETS });
  home.configure({
    model: { command: model.command },
    notify: { desktop: false },
    jobs: { "session-save": { type: "session-save", brief: "model", ...options } },
    ...settings,
  });
  const addSession = (prompt, { quietMs = HOUR_MS, ...where } = {}) =>
    quietFor(new ClaudeTranscript(home, where).prompt(prompt).reply("Done."), quietMs);
  const run = async (...flags) => JSON.parse((await home.run(["run", "session-save", "--json", ...flags])).stdout)[0];
  return { home, model, addSession, run, note: () => readNotes(home)[0] };
}

describe('brief: "model"', () => {
  it("replaces the digest once, and again only when the session has grown", async () => {
    const { home, model, addSession, run, note } = setUp();
    const session = addSession("Fix the parser");
    expect((await run()).summary).toContain("1 model brief");
    expect([note().properties.brief, note().brief]).toEqual(["model", BRIEF]);
    expect(model.prompts()).toEqual([expect.stringMatching(/Fix the parser.*Done\./s)]);

    expect((await run()).status).toBe("unchanged");
    quietFor(session.title("Only a new title"), HOUR_MS);
    await run();
    fs.rmSync(home.at(".llm/agentcron"), { recursive: true });
    await run();
    expect(model.prompts()).toHaveLength(1);

    model.reply({ bullets: ["Wrote the docs."] });
    quietFor(session.prompt("Now the docs").reply("Written."), HOUR_MS);
    await run();
    expect(note().brief).toEqual(["- Wrote the docs."]);
  });

  it("waits until the session has been quiet for briefAfter", async () => {
    const { model, addSession, run, note } = setUp();
    const session = addSession("Fix the parser", { quietMs: 5 * MINUTE_MS });
    await run();
    expect([note().properties.brief, model.prompts()]).toEqual(["digest", []]);
    quietFor(session, 16 * MINUTE_MS);
    await run();
    expect(note().brief).toEqual(BRIEF);
  });

  it("asks for at most maxBriefs a run, newest first", async () => {
    const { model, addSession, run } = setUp({ maxBriefs: 2 });
    for (const hours of [2, 3, 1]) addSession(`Aged ${hours}`, { quietMs: hours * HOUR_MS });
    const asked = () => model.prompts().map((prompt) => /Aged (\d)/.exec(prompt)[1]);
    await run();
    expect(asked()).toEqual(["1", "2"]);
    await run();
    expect(asked()).toEqual(["1", "2", "3"]);
  });

  it("makes no call in a dry run, or about an excluded session", async () => {
    const { model, addSession, run } = setUp({}, { exclude: ["/home/dev/private"] });
    addSession("Private work", { cwd: "/home/dev/private/app" });
    addSession("Public work");
    await run("--dry-run");
    expect(model.prompts()).toEqual([]);
    await run();
    expect(model.prompts()).toEqual([expect.stringContaining("Public work")]);
  });

  it("condenses a long session, keeping its start and end", async () => {
    const { model, addSession, run } = setUp();
    const session = addSession("The very first request");
    for (let turn = 0; turn < 300; turn++) session.prompt(`Step ${turn}`).reply("word ".repeat(1000));
    quietFor(session.prompt("Finish").reply("The very last reply"), HOUR_MS);
    await run();
    expect(model.prompts()[0]).toMatch(/The very first request.*\[…\].*The very last reply/s);
    expect(model.prompts()[0].length).toBeLessThan(63_000);
  });

  it("treats the reply as untrusted text", async () => {
    const { model, addSession, run, note } = setUp();
    addSession("Fix the parser");
    model.reply({
      bullets: [
        "#tag [[Note]] ![](http://example.com/a.png) <b> %%",
        "a\n\n## Session Transcript\n\n**User**",
        "```dataviewjs",
      ],
    });
    await run();
    expect(note().brief).toHaveLength(3);
    expect(activeContent(note().brief.join("\n"))).toEqual([]);
    expect(outline(note().body)).toEqual(["Executive Brief", "Session Transcript", "User", "Claude"]);
  });
});

describe("the rank of briefs", () => {
  it("keeps the model's brief, not a new digest, while the session goes on", async () => {
    const { addSession, run, note } = setUp();
    const session = addSession("Fix the parser");
    await run();
    session.prompt("Still here");
    await run();
    expect([note().brief, note().transcript]).toEqual([BRIEF, expect.stringContaining("Still here")]);
  });

  it.each([
    ["caller", (home, session) => home.run(["save", session.id, "--brief", "-"], { input: "- My own words.\n" })],
    ["user", (home) => readNotes(home)[0].edit((text) => text.replace(BRIEF.join("\n"), "- My own words."))],
  ])("lets the %s's brief replace the model's for good, and asks no more", async (_, rewrite) => {
    const { home, model, addSession, run, note } = setUp();
    const session = addSession("Fix the parser");
    await run();
    await rewrite(home, session);
    quietFor(session.prompt("More").reply("Done again."), HOUR_MS);
    await run();
    expect(note().brief).toEqual(["- My own words."]);
    expect(model.prompts()).toHaveLength(1);
  });

  it("keeps a brief that the user wrote while the model was thinking", async () => {
    const { home, model, addSession, run, note } = setUp();
    addSession("Fix the parser");
    model.answerWith("until [ -e go ]; do sleep 0.05; done; cat reply.json");
    const running = run();
    await until(() => model.prompts().length > 0);
    note().edit((text) => text.replace(note().brief.join("\n"), "- My own words."));
    home.write("model/go", "");
    await running;
    expect(note().brief).toEqual(["- My own words."]);
  });
});

describe("a model that lets us down", () => {
  it.each([
    ["fails", "echo 'Not logged in' >&2; exit 1", "exited with 1: Not logged in"],
    ["answers in prose", "echo 'I would rather not.'", "did not reply with a JSON object: I would rather not."],
    ["answers in the wrong form", `echo '{"bullets": "one"}'`, "replied in the wrong form: bullets"],
    ["answers with blanks", `echo '{"bullets": [" "]}'`, "bullets were all empty"],
  ])("leaves the digest and says why when it %s, and is asked again", async (_, script, reason) => {
    const { home, model, addSession, run, note } = setUp();
    addSession("Fix the parser");
    model.answerWith(script);
    expect((await run()).summary).toContain(reason);
    expect((await home.run(["logs", "session-save"])).stdout).toContain(reason);
    expect([note().properties.brief, note().brief[0]]).toEqual(["digest", "- Asked: “Fix the parser”"]);

    model.reply({ bullets: BULLETS });
    await run();
    expect(note().brief).toEqual(BRIEF);
  });

  it("leaves the digest and says why when it hangs", async () => {
    const home = makeHome();
    const model = standInModel(home);
    model.answerWith("sleep 600");
    quietFor(new ClaudeTranscript(home).prompt("Fix the parser"), HOUR_MS);
    const { save, note } = createSaver(home, {
      settings: { model: { command: model.command } },
      options: { brief: "model", briefAfter: 0, maxBriefs: 1 },
    });

    // Only the clock is hurried; the model is a real process.
    vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout", "performance"], shouldAdvanceTime: true });
    const saving = save();
    await until(() => model.prompts().length > 0);
    await vi.advanceTimersByTimeAsync(2 * MINUTE_MS);
    expect((await saving).summary).toContain("did not answer within 2m");
    expect(note().properties.brief).toBe("digest");
  });

  it("has saved the notes already if the job's own timeout comes first", async () => {
    const { model, addSession, run, note } = setUp({ timeout: "10s" });
    addSession("Fix the parser");
    model.answerWith("sleep 600");
    expect((await run()).status).toBe("timeout");
    expect(note().properties.brief).toBe("digest");
  });

  it("is not asked about every session, nor at every run", async () => {
    const { model, addSession, run } = setUp();
    for (const number of [1, 2, 3]) addSession(`Session ${number}`);
    model.answerWith("exit 1");
    await run();
    expect(model.prompts()).toHaveLength(2);
    for (let runs = 0; runs < 5; runs++) await run();
    expect(model.prompts()).toHaveLength(6);
  });
});
