import { describe, expect, it } from "vitest";
import { listSessions } from "../../../src/catalog/list.ts";
import { findWorker, openSession, readFacts } from "../../../src/sessions/store.ts";
import { makeHome } from "../../support/home.js";
import { createSaver } from "../../support/notes.js";
import { FOLDER, openDatabase, setClock } from "../../support/opencode.js";

function setUp(...recordings) {
  const home = makeHome();
  const database = openDatabase(home, { empty: true });
  const play = (name) => {
    for (const write of database.writesIn(name)) write();
  };
  for (const name of recordings) play(name);
  const list = () => listSessions([{ agent: "opencode", dir: home.at(FOLDER) }]).sessions;
  const events = (ref, kind) => [...openSession(ref).events()].filter((event) => event.kind === kind);
  return { ...database, home, play, list, events };
}

describe("a session that the upgrade to OpenCode 2 carried over", () => {
  it("loses the turns of version 1 that version 2 undoes, which its one note marks", async () => {
    const { home, play, list, events } = setUp("1-dialogue", "2-upgraded");
    const saver = createSaver(home);
    await saver.save();
    play("2-upgraded-undone");
    await saver.save();
    expect(list()).toHaveLength(1);
    expect(events(list()[0], "reply").slice(-2)).toMatchObject([
      { text: "Greetings from the skill." },
      { text: "Madrid." },
    ]);
    expect(saver.note().transcript.match(/Paris|Rome|last 2 turns|Madrid/g)).toEqual([
      "Paris",
      "Rome",
      "last 2 turns",
      "Madrid",
    ]);
  });

  it("can go on in version 1 as well", () => {
    const { list, events, start } = setUp("1-dialogue", "2-upgraded");
    start(list()[0].id, { startMs: Date.now() }).turn("Back again", "Welcome.");
    expect(
      events(list()[0], "reply")
        .slice(-3)
        .map(({ text }) => text),
    ).toEqual(["Paris.", "Rome.", "Welcome."]);
  });
});

describe("a session of OpenCode 2", () => {
  it("leads to its worker, and tells of its skill and of how each turn ended", () => {
    const { list, events } = setUp("2-dialogue", "2-worker");
    const parent = list().find((ref) => !readFacts(ref).worker);
    const worker = events(parent, "worker").at(-1);
    expect(worker).toMatchObject({ status: "completed", name: "Count files", role: "general" });
    expect(readFacts(findWorker(parent, worker.id))).toMatchObject({ worker: { parentId: parent.id } });
    expect(events(parent, "skill")).toMatchObject([{ path: "/home/dev/.claude/skills/greet/SKILL.md" }]);
    expect(
      events(parent, "turn-end")
        .map(({ outcome }) => outcome)
        .join(" "),
    ).toBe("complete complete aborted complete complete complete complete error aborted");
    expect(events(parent, "prompt").filter(({ queued }) => queued)).toMatchObject([
      { text: "Red" },
      { text: "What is the capital of France?" },
    ]);
  });

  it("is known by both directories after /cd", () => {
    expect(readFacts(setUp("2-forked-moved").list()[0])).toMatchObject({
      cwd: "/home/dev/proj/other",
      directories: ["/home/dev/proj/other", "/home/dev/proj/app"],
    });
  });

  it("gives a prompt that a crash left waiting, once", async () => {
    const { home, db, writesIn } = setUp();
    const saver = createSaver(home);
    const isWaiting = () =>
      db
        .prepare(
          "SELECT 1 FROM session_inbox, session_message WHERE payload LIKE '%Italy%' AND data LIKE '%long story%'",
        )
        .get();
    const writes = writesIn("2-undone-crashed");
    do writes.shift()();
    while (!isWaiting());
    await saver.save();
    setClock(Date.now() + 7_200_000);
    await saver.save();
    const ending = () =>
      saver
        .note()
        .transcript.split("long story")
        .at(-1)
        .match(/^(?:And the.*|Rome\.|> .*)/gm);
    expect(ending()).toEqual(["And the capital of Italy?"]);
    for (const write of writes) write();
    await saver.save();
    expect(ending()).toEqual(["And the capital of Italy?", "Rome."]);
  });
});
