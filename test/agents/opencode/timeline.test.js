import path from "node:path";
import { describe, expect, it } from "vitest";
import { listSessions } from "../../../src/catalog/list.ts";
import { openSession, readFacts } from "../../../src/sessions/store.ts";
import { makeHome } from "../../support/home.js";
import { createSaver } from "../../support/notes.js";
import { FOLDER, openDatabase, setClock } from "../../support/opencode.js";

function start(fields) {
  const home = makeHome();
  const { db, start: startSession } = openDatabase(home, { empty: true });
  const ref = () => listSessions([{ agent: "opencode", dir: home.at(FOLDER) }]).sessions[0];
  const events = (...kinds) => [...openSession(ref()).events()].filter(({ kind }) => kinds.includes(kind));
  return {
    db,
    session: startSession("ses_1", fields),
    saver: createSaver(home),
    events,
    texts: () => events("prompt", "reply").map(({ text }) => text),
    facts: () => readFacts(ref()),
  };
}

describe("a session of OpenCode that is being written", () => {
  it("holds back a reply until it is whole, and keeps what follows a prompt that queued up behind it", async () => {
    const { session, saver, events, texts } = start();
    session.prompt("First");
    const response = session.respond();
    const rewrite = response.part({ type: "text", text: "Half", time: { start: 1 } });
    session.prompt("Queued");
    expect(texts()).toEqual(["First"]);
    await saver.save();
    rewrite({ text: "Half and whole.", time: { start: 1, end: 2 } });
    await saver.save();
    response.part({ type: "text", text: "Afterthought." });
    await saver.save();
    expect(saver.note().transcript).toMatch(/First.*Half and whole\..*Queued.*Afterthought\./s);
    expect(events("prompt").map(({ queued }) => queued)).toEqual([undefined, true]);
  });

  it("goes on past a reply that a crash cut off", () => {
    const { session, texts, events } = start();
    session.prompt("First");
    session.respond().part({ type: "text", text: "Cut o", time: { start: 1 } });
    session.turn("Second", "Fine.");
    expect(texts()).toEqual(["First", "Cut o", "Second", "Fine."]);
    expect(events("prompt")[1].queued).toBeUndefined();
  });

  it("gives up on a reply that has been silent for hours, though nothing was written", async () => {
    const { session, saver } = start();
    session.prompt("First");
    session.respond().part({ type: "text", text: "Cut o", time: { start: 1 } });
    session.prompt("Queued");
    await saver.save();
    expect(saver.note().transcript).not.toContain("Queued");
    setClock(Date.now() + 7_200_000);
    await saver.save();
    expect(saver.note().transcript).toMatch(/Cut o.*Queued/s);
  });

  it("keeps the order of writing when the clock is set back, also in mid-reply", async () => {
    const { session, saver } = start();
    session.prompt("First");
    const response = session.respond();
    session.setBack(600_000);
    session.prompt("Queued");
    await saver.save();
    response.part({ type: "text", text: "Late." });
    response.complete();
    await saver.save();
    session.turn("Third", "Last.");
    await saver.save();
    expect(saver.note().transcript.match(/^\w+\.?$/gm)).toEqual(["First", "Late.", "Queued", "Third", "Last."]);
  });

  it("announces each of two undos once, also after the client has deleted the turns", async () => {
    const { session, saver } = start();
    const turns = ["One", "Two", "Three"].map((word) => session.turn(`Say ${word}`, `${word}!`));
    await saver.save();
    for (const { id } of [turns[2], turns[1]]) {
      session.update({ revert: { messageID: id } });
      await saver.save();
    }
    for (const turn of turns.slice(1)) turn.remove();
    session.update({ revert: undefined });
    session.turn("Say Four", "Four!");
    await saver.save();
    const { transcript } = saver.note();
    expect(transcript.match(/\w+!(?!\w)|rewound/gi).map((word) => word.toLowerCase())).toEqual([
      "one!",
      "two!",
      "three!",
      "rewound",
      "rewound",
      "four!",
    ]);
  });

  it.each([true, false])(
    "says that /redo brought turns back, and has each once (saved before: %s)",
    async (isSaved) => {
      const { session, saver } = start();
      const turns = ["One", "Two", "Three"].map((word) => session.turn(`Say ${word}`, `${word}!`));
      if (isSaved) await saver.save();
      for (const revert of [{ messageID: turns[1].id }, { messageID: turns[2].id }, undefined]) {
        session.update({ revert });
        await saver.save();
      }
      session.turn("Say Four", "Four!");
      await saver.save();
      session.turn("Say Five", "Five!");
      await saver.save();
      const { transcript } = saver.note();
      expect(transcript.match(/\w+!(?!\w)|Restored/g)).toEqual([
        "One!",
        "Two!",
        "Three!",
        "Restored",
        "Four!",
        "Five!",
      ]);
    },
  );
});

describe("OpenCode's parts", () => {
  const REFUSED = "The user rejected permission to use this specific tool call";
  it.each([
    [{ metadata: { exit: 0 } }, "ok"],
    [{ metadata: { exit: null }, output: "timed out" }, "failed"],
    [{ error: "No such file" }, "failed"],
    [
      { metadata: { exit: null }, output: "\n<shell_metadata>\nUser aborted the command\n</shell_metadata>" },
      "interrupted",
    ],
    [{ error: "Tool execution aborted" }, "interrupted"],
    [{ error: "The user has specified a rule which prevents you from using this specific tool call." }, "denied"],
    [
      { error: `${REFUSED} with the following feedback: Use make: it is quicker` },
      "denied",
      ["Use make: it is quicker"],
    ],
    [{ error: `${REFUSED}.` }, "denied", [], false],
  ])("a call that ends with %j is %s", (end, outcome, feedback = [], turnOpen = true) => {
    const { session, events, texts, facts } = start();
    session.prompt("Go");
    const response = session.respond();
    response.call("bash", { command: "make", workdir: "sub" })(end);
    response.complete({ finish: "tool-calls" });
    expect(events("tool-call", "tool-result")).toMatchObject([{ command: "make", cwd: "/work/app/sub" }, { outcome }]);
    expect(texts()).toEqual(["Go", ...feedback]);
    expect(facts().turnOpen).toBe(turnOpen);
  });

  it("give questions, answers, to-do lists, skills and patched files", () => {
    const { session, events, texts } = start();
    session.prompt({ type: "file", mime: "image/png" }, { type: "text", text: "A plugin's notice", ignored: true });
    const response = session.respond();
    const questions = [{ question: "Which?", options: [{ label: "Red" }, { label: "Blue" }] }];
    response.call("question", { questions })({ metadata: { answers: [["Red", "Blue"]] } });
    response.call("todowrite", { todos: [{ content: "Paint", status: "in_progress" }] })();
    response.call("skill", { name: "greet" })({ output: "Greet warmly.", metadata: { dir: "/skills/greet" } });
    response.call("apply_patch", { patchText: "*** Begin Patch\n*** Add File: a.md\n+x\n*** Delete File: b.md\n" })();
    expect(texts()).toEqual(["[Image]", "Which?\n\n- Red\n- Blue", "Red, Blue"]);
    expect(events("tool-call").slice(1)).toMatchObject([
      { detail: "started “Paint”" },
      { toolKind: "skill", detail: "greet" },
      { toolKind: "edit", files: ["a.md", "b.md"] },
    ]);
    expect(events("skill")).toMatchObject([{ name: "greet", path: "/skills/greet/SKILL.md", text: "Greet warmly." }]);
  });

  const RUN = { permission: [{ permission: "question", action: "deny" }] };
  const FOOT =
    "Base directory for this skill: /skills/audit\nRelative paths in this skill (e.g., scripts/) are relative to this base directory.";
  it.each([
    [['"Name the \\"longest\\" river"'], RUN, 'Name the "longest" river'],
    [['"Two\nlines here"\n"piped" text'], RUN, 'Two\nlines here\n"piped" text'],
    [['"Clean C:\\"'], RUN, "Clean C:\\"],
    [['"one two" and "three four"'], RUN, '"one two" and "three four"'],
    [['"word"'], RUN, '"word"'],
    [['"Typed in quotes"'], {}, '"Typed in quotes"'],
    [[`Inspect it.\n\n${FOOT}\n\nthe teapots`], {}, "/audit the teapots"],
    [[`Inspect it.\n\n${FOOT}`], {}, "/audit"],
    [["Go on.\n<!-- OMO_INTERNAL_INITIATOR -->\n"], {}, undefined],
    [["Mine", "Not mine <!-- OMO_INTERNAL_INITIATOR -->"], {}, "Mine"],
    [["Why <!-- OMO_INTERNAL_INITIATOR --> here?"], {}, "Why <!-- OMO_INTERNAL_INITIATOR --> here?"],
  ])("stored as %j give what was typed", (parts, fields, typed) => {
    const { session, texts } = start(fields);
    session.prompt(...parts);
    expect(texts()).toEqual(typed ? [typed] : []);
  });

  it("keep a skill's body if the user's words were filled into it", () => {
    const { session, texts } = start();
    const folder = path.dirname(makeHome().write("audit/SKILL.md", "Inspect $ARGUMENTS."));
    session.prompt(`Inspect the teapots.\n\n${FOOT.replace("/skills/audit", folder)}`);
    expect(texts()).toEqual(["/audit Inspect the teapots."]);
  });

  it("leave out the prompt that the client repeats after a forced compaction", () => {
    const { session, texts } = start();
    session.prompt("Too much");
    session.prompt({ type: "compaction", auto: true, overflow: true });
    session.respond({ summary: true }).part({ type: "text", text: "In short." });
    session.turn("Too much", "Done.");
    session.turn("Too much", "Again.");
    expect(texts()).toEqual(["Too much", "Done.", "Too much", "Again."]);
  });

  it("cost only themselves when damaged, and a placeholder is no title", () => {
    const { session, db, texts, facts } = start({ title: "New session - 2026-01-02T03:04:05.678Z" });
    session.turn("One", "Lost");
    session.turn("Two", "Kept");
    db.exec(`UPDATE part SET data = '{"type":' WHERE data LIKE '%Lost%'`);
    expect(texts()).toEqual(["One", "Two", "Kept"]);
    expect(facts()).toMatchObject({ skippedLines: 1, title: undefined });
  });

  it("keep their order where the clock in the ids starts again from zero", () => {
    const { session, texts } = start({ startMs: 26 * 2 ** 36 - 3500 });
    session.turn("One", "Two");
    session.turn("Three", "Four");
    expect(texts()).toEqual(["One", "Two", "Three", "Four"]);
  });
});
