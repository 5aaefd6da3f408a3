import { describe, expect, it } from "vitest";
import { listSessions } from "../../../src/catalog/list.ts";
import { findWorker, openSession, readFacts } from "../../../src/sessions/store.ts";
import { makeHome } from "../../support/home.js";
import { countIn, createSaver } from "../../support/notes.js";
import { copyOlderFiles, FOLDER, openDatabase, RECORDED, recorded } from "../../support/opencode.js";

const sessionsIn = (home) => listSessions([{ agent: "opencode", dir: home.at(FOLDER) }]).sessions;

/** A turn's heading repeats its prompt. */
const timesSaid = (transcript, text) => countIn(transcript.replace(/^[> ]*###.*/gm, ""), text);

function recordedHome() {
  const home = makeHome();
  openDatabase(home);
  copyOlderFiles(home);
  return home;
}

describe("the recorded sessions of OpenCode", () => {
  it("lead from a session to its worker", () => {
    const { id, worker } = recorded("tools-mention-shell-worker");
    const parent = sessionsIn(recordedHome()).find((ref) => ref.id === id);
    expect([...openSession(parent).events()].filter(({ kind }) => kind === "worker")).toMatchObject([
      { id: worker.id, status: "running", name: "Count files" },
      { id: worker.id, status: "completed" },
    ]);
    expect(readFacts(findWorker(parent, worker.id))).toMatchObject({
      worker: { parentId: id },
      outputTokens: worker.outputTokens,
    });
  });

  it("keep an undone reply out of the brief", async () => {
    const { id } = recorded("cleared-rewound-compacted");
    const saver = createSaver(recordedHome());
    await saver.save();
    const { brief, transcript } = saver.notes().find(({ properties }) => properties.session_id === id);
    expect(transcript).toContain("A pear.");
    expect(brief.join()).not.toContain("A pear");
  });

  const inDatabase = RECORDED.filter(({ resume }) => resume);
  it.each(inDatabase)(
    "$scenario, saved after each of the client's writes, loses and doubles nothing",
    async (truth) => {
      const home = makeHome();
      const saver = createSaver(home);
      for (const [index, write] of openDatabase(home, { empty: true }).writesOf(truth.id).entries()) {
        write();
        if (index % 7 === 0) saver.forget();
        await saver.save();
      }
      const { transcript, properties } = saver.note();
      expect(properties.session).toBe(truth.title);
      const texts = [...truth.messages, ...truth.rewoundMessages].map(({ text }) => text);
      for (const text of texts)
        expect(timesSaid(transcript, text), text).toBe(texts.filter((one) => one === text).length);
      expect(transcript.match(/rewound/gi) ?? []).toHaveLength(truth.rewoundMessages.length / 2);
      if (truth.rewoundMessages.length > 0) return;
      expect(properties.output_tokens).toBe(truth.outputTokens);
      const atOnce = createSaver(recordedHome());
      await atOnce.save();
      expect(transcript).toBe(atOnce.notes().find((note) => note.properties.session_id === truth.id).transcript);
    },
  );

  it("keep the undone turns that were saved, and mark them, wherever the one earlier save fell", async () => {
    const truth = recorded("cleared-rewound-compacted");
    const { length } = openDatabase(makeHome()).writesOf(truth.id);
    for (let cut = 1; cut < length; cut += 2) {
      const home = makeHome();
      const saver = createSaver(home);
      const writes = openDatabase(home, { empty: true }).writesOf(truth.id);
      for (const write of writes.slice(0, cut)) write();
      await saver.save();
      const before = saver.note()?.transcript ?? "";
      for (const write of writes.slice(cut)) write();
      await saver.save();
      const { transcript } = saver.note();
      const undone = before.split("Name a colour")[0].includes("Name a fruit") ? 2 : 1;
      for (const { text } of truth.messages) expect(timesSaid(transcript, text), `${text} at ${cut}`).toBe(1);
      expect(timesSaid(transcript, "Name a fruit"), `at ${cut}`).toBe(undone);
      expect(
        transcript.match(/Name a fruit\n(?:(?!###).)*?Rewound|Rewound(?:(?!###).)*?Name a fruit/gs),
        `at ${cut}`,
      ).toHaveLength(undone);
    }
  });
});
