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
  it.each(RECORDED)("$scenario reads as it happened, and its note says so", async (truth) => {
    const home = recordedHome();
    const ref = sessionsIn(home).find(({ id }) => id === truth.id);
    const events = [...openSession(ref).events()];
    const undoneFrom = events.findLast(({ kind }) => kind === "rewind")?.fromTurn ?? Number.POSITIVE_INFINITY;
    const said = events.filter(({ kind, turn }) => ["prompt", "reply"].includes(kind) && turn < undoneFrom);
    const typed = said.filter(({ text }) => text.startsWith("!"));
    expect(typed.map(({ text }) => text.slice(1))).toEqual(truth.typedShellCommands ?? []);
    expect(said.filter((event) => !typed.includes(event))).toMatchObject(
      truth.messages.map(({ role, text }) => ({ kind: role === "user" ? "prompt" : "reply", text })),
    );
    const outcomeOf = (id) => events.find((end) => end.kind === "tool-result" && end.id === id)?.outcome ?? "pending";
    const calls = events.filter(({ kind, turn }) => kind === "tool-call" && turn !== typed[0]?.turn);
    expect(calls.map(({ id, name, input }) => ({ id, name, input, outcome: outcomeOf(id) }))).toEqual(truth.toolCalls);
    expect(events.filter(({ kind, outcome }) => kind === "turn-end" && outcome === "error")).toHaveLength(
      truth.messages.filter(({ apiError }) => apiError).length,
    );
    expect(readFacts(ref)).toMatchObject({
      headless: truth.headless ?? false,
      clientVersion: truth.version,
      turnOpen: truth.endState === "killed",
    });

    const saver = createSaver(home);
    await saver.save();
    expect(saver.notes()).toHaveLength(RECORDED.length);
    const note = saver.notes().find(({ properties }) => properties.session_id === truth.id);
    expect(note.name).toMatch(/^OpenCode-sessions\//);
    expect(note.properties).toMatchObject({
      agent: "opencode",
      session: truth.title,
      cwd: truth.cwd,
      model: truth.model,
      output_tokens: truth.outputTokens,
      resume: truth.resume?.join(" ") ?? null,
    });
    for (const { text } of truth.messages) expect(note.transcript).toContain(text);
    expect(countIn(note.transcript, "(failed)")).toBe(truth.toolCalls.filter((c) => c.outcome === "failed").length);
  });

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
