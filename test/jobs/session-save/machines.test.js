// Several machines that write to one vault, and what a machine makes of a note that it cannot find.
import fs from "node:fs";
import path from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { createRandom } from "../../../bench/corpus/random.js";
import { vaultStatePath } from "../../../src/vault/vault.ts";
import { FIXTURES, makeHome } from "../../support/home.js";
import { countIn, createSaver } from "../../support/notes.js";
import { toLines } from "../../support/recorded-more.js";
import { ClaudeTranscript } from "../../support/transcripts.js";

const ID = "aaaaaaaa-0000-4000-8000-000000000005";
const START = "2026-03-01T10:00:00.000Z";
const GEMINI_FILE = ".gemini/tmp/app/chats/session-2026-03-01T10-00-aaaaaaaa.jsonl";
const CLIENTS = {
  gemini: {
    file: GEMINI_FILE,
    header: { sessionId: ID, projectHash: "abc", startTime: START },
    prompt: (text, timestamp) => ({ id: timestamp, timestamp, type: "user", content: [{ text }] }),
    reply: (content, timestamp) => ({ id: timestamp, timestamp, type: "gemini", model: "m", content }),
  },
  copilot: {
    file: `.copilot/session-state/${ID}/events.jsonl`,
    header: { type: "session.start", data: { sessionId: ID, context: { cwd: "/app" } }, timestamp: START },
    prompt: (content, timestamp) => ({ type: "user.message", data: { content }, timestamp }),
    reply: (content, timestamp) => ({ type: "assistant.message", data: { content }, timestamp }),
  },
};

function twoMachines() {
  const homes = [makeHome(), makeHome()];
  const vault = homes[0].at("2ndBrain");
  return homes.map((home) => ({ home, ...createSaver(home, { settings: { vault } }) }));
}

/** Each machine has a copy of one session, which is written afresh at every change. */
function sharedSession(client) {
  let minutes = 0;
  const now = () => new Date(Date.parse(START) + ++minutes * 60_000).toISOString();
  return twoMachines().map((machine) => {
    const copy = { ...machine, turns: [] };
    copy.write = () => machine.home.write(client.file, toLines([client.header, ...copy.turns.flat()]));
    copy.ask = (text) => copy.turns.push([client.prompt(text, now())]) && copy.write();
    copy.answer = (text) => copy.turns.at(-1).push(client.reply(text, now())) && copy.write();
    copy.take = (other) => Object.assign(copy, { turns: structuredClone(other.turns) }).write();
    return copy;
  });
}

describe.each(Object.keys(CLIENTS))("a %s session that two machines go on with", (name) => {
  test.each([1, 2, 3, 4])("has every message in its note once (seed %i)", async (seed) => {
    const random = createRandom(seed);
    const machines = sharedSession(CLIENTS[name]);
    const [desk, laptop] = machines;
    const said = [];
    const word = () => `word${said.push(`word${said.length + 1}x`)}x`;
    const converse = (machine) => {
      machine.ask(random.chance(0.3) && said.push("Go on") ? "Go on" : word());
      if (random.chance(0.8)) machine.answer(random.chance(0.3) && said.push("Done") ? "Done" : word());
    };
    converse(desk);
    laptop.take(desk);
    for (let step = 0; step < 30; step++) {
      const machine = random.pick(machines);
      // More turns than a note has marks.
      for (let turns = random.chance(0.1) ? 35 : random.pick([0, 1, 2]); turns > 0; turns--) converse(machine);
      if (random.chance(0.2) && machine.turns.length > 1) machine.answer(word());
      if (random.chance(0.7)) await machine.save();
      if (random.chance(0.1) && machine.turns.length > 2) {
        await machine.save();
        machine.turns.pop();
        converse(machine);
      }
    }
    for (const machine of machines) await machine.save();
    const { text, dialogue } = desk.note();
    expect(dialogue.match(/word\d+x|Go on|Done/g).toSorted()).toEqual(said.toSorted());
    for (const machine of [...machines, ...machines]) {
      await machine.save();
      machine.forget();
      expect(desk.notes().map((note) => note.text)).toEqual([text]);
    }
  });

  test("announces a rewind only where there was one, and the other copy does not bring the turn back", async () => {
    const [desk, laptop] = sharedSession(CLIENTS[name]);
    for (const text of ["One", "Two", "Three"]) desk.ask(text);
    laptop.take(desk);
    await desk.save();
    desk.turns.splice(1);
    desk.write();
    await desk.save();
    for (const [machine, text] of [
      [desk, "Four"],
      [laptop, "Five"],
      [desk, "Six"],
    ]) {
      machine.ask(text);
      await machine.save();
    }
    expect(
      desk
        .note()
        .dialogue.match(/^[A-Z]\w+$|last \d turns/gm)
        .join(),
    ).toBe("One,Two,Three,last 2 turns,Four,Five,Six");
    expect(countIn(desk.note().text, "Rewound")).toBe(1);
  });
});

test("two machines that know one session by different titles do not take turns to rewrite its note", async () => {
  const [desk, laptop] = twoMachines();
  const session = new ClaudeTranscript(desk.home).prompt("Go").reply("Done").title("First");
  fs.cpSync(desk.home.at(".claude"), laptop.home.at(".claude"), { recursive: true });
  session.title("Second");
  for (const machine of [laptop, desk]) await machine.save();
  for (const machine of [laptop, desk]) {
    await machine.save();
    expect(desk.note().properties.session).toBe("Second");
  }
});

test.each([true, false])(
  "a stored note with repeats stops growing, and goes on (with state: %s)",
  async (withState) => {
    const stored = path.join(FIXTURES, "stored/session-save/v2-repeats");
    const [desk, laptop] = twoMachines();
    fs.cpSync(path.join(stored, "vault"), desk.home.at("2ndBrain"), { recursive: true });
    for (const [name, { home, context }] of Object.entries({ desk, laptop })) {
      fs.cpSync(path.join(stored, name, "gemini"), home.at(".gemini"), { recursive: true });
      if (withState) fs.cpSync(path.join(stored, name, "state"), vaultStatePath(context.settings), { recursive: true });
    }
    const { transcript } = desk.note();
    const saveAll = async () => {
      for (const machine of [desk, laptop, desk, laptop]) await machine.save();
    };
    await saveAll();
    expect(desk.note().transcript).toBe(transcript);
    fs.appendFileSync(desk.home.at(GEMINI_FILE), toLines([CLIENTS.gemini.prompt("Later", "2026-03-01T11:00:00Z")]));
    await saveAll();
    expect(desk.note().transcript).toBe(`${transcript}\n---\n\n### 11:00 Later\n\n**User**\n\nLater\n`);
  },
);

describe("a note that is not where it was", () => {
  async function saved() {
    const home = makeHome();
    const session = new ClaudeTranscript(home).prompt("Mine").title("Triage");
    const saver = createSaver(home);
    await saver.save();
    home.write("2ndBrain/Other.md", "");
    return { home, session, ...saver, file: saver.note().file };
  }
  const idsIn = (notes) => notes().flatMap(({ properties }) => properties.session_id ?? []);

  test("returns if another machine's note of that name has replaced it", async () => {
    const { session, save, notes, file } = await saved();
    const other = await saved();
    fs.copyFileSync(other.file, file);
    await save();
    expect(idsIn(notes).toSorted()).toEqual([session.id, other.session.id].toSorted());
  });

  test("gets no twin if its session_id was edited", async () => {
    const { save, note, notes } = await saved();
    note().edit((text) => text.replace("session_id: ", "session_id: old-"));
    await save();
    expect(idsIn(notes)).toEqual([expect.stringMatching(/^old-/)]);
  });

  test("stays deleted if this machine has given its name to a later session", async () => {
    const { home, session, save, notes, file } = await saved();
    fs.rmSync(file);
    const later = new ClaudeTranscript(home).prompt("Later").title("Triage");
    fs.utimesSync(session.file, new Date(), new Date(Date.now() + 60_000));
    await save();
    expect(idsIn(notes)).toEqual([later.id]);
  });

  test("stays deleted when its old session is out of sight now and then, for years", async () => {
    const { home, session, save, notes, file } = await saved();
    fs.rmSync(file);
    vi.useFakeTimers({ toFake: ["Date"] });
    onTestFinished(() => vi.useRealTimers());
    for (let year = 0; year < 3; year++) {
      await save();
      vi.setSystemTime(Date.now() + 400 * 86_400_000);
      fs.renameSync(session.file, home.at("away"));
      await save();
      await save();
      fs.renameSync(home.at("away"), session.file);
    }
    await save();
    expect(idsIn(notes)).toEqual([]);
  });

  test.each([
    ["an iCloud placeholder", (home) => home.write("2ndBrain/.Moved.md.icloud", "")],
    ["a link to a disk that is not mounted", (home) => fs.symlinkSync(home.at("disk"), home.at("2ndBrain/Moved"))],
  ])("is neither deleted nor made again while it may be behind %s", async (_, hide) => {
    const { home, session, save, notes, warnings, file } = await saved();
    fs.renameSync(file, home.at("away"));
    hide(home);
    session.reply("Went on");
    await save();
    await save({ revive: true });
    expect([idsIn(notes), warnings]).toEqual([[], [expect.stringMatching(/may be in .*Moved/)]]);
    fs.renameSync(home.at("away"), home.at("2ndBrain/Moved.md"));
    await save();
    expect(home.read("2ndBrain/Moved.md")).toContain("Went on");
  });
});
