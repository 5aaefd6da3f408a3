// What a person can say or do, against a recording of each real client. An agent is here by being in
// src/agents/list.ts, and fails until a file in conformance/ answers every row; see conformance/recording.js.
import fs from "node:fs";
import path from "node:path";
import { describe, expect, it } from "vitest";
import { AGENT_NAMES, AGENTS } from "../../src/agents/registry.ts";
import { makeHome } from "../support/home.js";
import { countIn, createSaver, readNotes } from "../support/notes.js";

const TABLE = {
  prompt: "a prompt",
  midTurn: "a prompt typed mid-turn",
  skill: "a skill or command",
  question: "a question and its answer",
  plan: "a plan with feedback",
  refusal: "a refusal",
  fork: "a fork",
  rewind: "a rewind",
  directory: "a change of directory",
  crash: "a crash in mid-reply",
};

const FOLDER = path.join(import.meta.dirname, "conformance");

for (const name of AGENT_NAMES) {
  const files = fs.readdirSync(FOLDER).filter((file) => new RegExp(`^${name}(-\\d+)?\\.js$`).test(file));
  if (files.length === 0) it(`${name} has a file in conformance/`, () => expect(files).toContain(`${name}.js`));

  for (const file of files) {
    const { default: answers } = await import(path.join(FOLDER, file));
    describe(path.basename(file, ".js"), () => {
      it("answers every row", () => expect(Object.keys(answers).sort()).toEqual(Object.keys(TABLE).sort()));

      const answersTo = (row) => [answers[row] ?? []].flat();
      for (const recording of new Set(Object.keys(TABLE).flatMap(answersTo))) {
        if (recording.noSuchThing) continue;
        const titles = Object.keys(TABLE).flatMap((row) => (answersTo(row).includes(recording) ? TABLE[row] : []));
        it(`${titles.join(", ")} (${recording.id})`, () => saveAtEveryCut(AGENTS[name], recording));
      }
    });
  }
}

/** One vault is saved at every cut and one only at the end. Wherever the first changes, another is saved just then. */
async function saveAtEveryCut(agent, recording) {
  const home = makeHome();
  const [follower, latecomer] = ["every cut", "no cut"].map((name) => openVault(home, name, recording.id));
  const vaults = [follower, latecomer];
  let cut = 0;
  let before;
  for (const _ of recording.play(home)) {
    cut++;
    await follower.save();
    const now = follower.notes()[0]?.transcript;
    if (now === before) continue;
    before = now;
    const vault = openVault(home, `cut ${cut}`, recording.id);
    await vault.save();
    // Without its short cuts, the note itself must tell where to go on.
    vault.forget();
    vaults.push(vault);
  }
  expect(vaults.length, "the note grew as the recording was played").toBeGreaterThan(2);

  for (const vault of vaults) {
    await vault.save();
    expect(vault.notes(), `saved at ${vault.name}`).toHaveLength(1);
    checkNote(vault.notes()[0], agent, recording, `saved at ${vault.name}`, vault.name.startsWith("cut"));
  }
}

function openVault(home, name, id) {
  const [vault, llmDir] = [`${name}/vault`, home.at(name, "llm")];
  return {
    name,
    save: createSaver(home, { settings: { vault: home.at(vault), llmDir } }).save,
    forget: () => fs.rmSync(llmDir, { recursive: true, force: true }),
    notes: () => readNotes(home, vault).filter(({ text }) => new RegExp(`^session_id: .?${id}`, "m").test(text)),
  };
}

function checkNote(note, { label, store }, { said, tokens, shows = [], cwd }, when, hasForgotten) {
  const lines = spokenLines(note, label);
  const expected = said.flat().flatMap(({ speaker, text, isRewound }) => {
    return text.match(/.*\S.*/g).map((line) => ({ line: `${speaker}: ${line}`, isRewound }));
  });
  // A client that deletes rewound turns leaves only those that a save came in time for.
  const kept = expected.filter(({ line, isRewound }) => !isRewound || !store.deletesRewound || lines.includes(line));
  expect(lines, when).toEqual(kept.map(({ line }) => line));
  // Only the ledger can tell turns that were deleted here from those that another machine added.
  if (!(hasForgotten && store.deletesRewound))
    expect(/^> \[!\w+\]-? Rewound/m.test(note.transcript), when).toBe(kept.some(({ isRewound }) => isRewound));
  for (const text of shows) expect(countIn(note.dialogue, text), `${text}, ${when}`).toBe(1);

  const { properties } = note;
  const counted = { ...properties.tokens, input: properties.input_tokens, cached: properties.cached_tokens };
  expect(counted, when).toMatchObject({ ...tokens, total: tokens.output + tokens.context });
  if (cwd) expect(properties.cwd, when).toBe(cwd);
}

/** Each line of a message as `speaker: line`, those in a folded rewind too. Tool lines and other callouts are left out. */
function spokenLines({ dialogue }, label) {
  const unfolded = dialogue.replace(/^> \[!\w+\].*\n((?:>.*\n?)*)/gm, (_, body) =>
    /^> \*\*\w+\*\*$/m.test(body) ? body.replace(/^> ?/gm, "") : "",
  );
  const speakers = { "**User**": "user", [`**${label}**`]: "agent" };
  let speaker;
  return unfolded.split("\n").flatMap((line) => {
    if (Object.hasOwn(speakers, line)) speaker = speakers[line];
    else if (speaker && !/^(?:\s*|---|\[→ .*)$/.test(line)) return `${speaker}: ${line}`;
    return [];
  });
}
