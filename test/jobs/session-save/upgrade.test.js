// Readers now see entries that the first release skipped, so its notes must find their place again.
import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { FIXTURES, makeHome } from "../../support/home.js";
import { createSaver } from "../../support/notes.js";

/** Notes that the first release wrote from the recorded sessions, each cut off part of the way. */
const CUTS = JSON.parse(fs.readFileSync(path.join(FIXTURES, "stored/session-save/v1-cuts.json"), "utf8"));

/** The lines that were said, however they are escaped, ranked or folded. */
function saidIn({ dialogue }) {
  const lines = dialogue.split("\n").map((line) => line.replace(/^(?:> ?)*(?:#+ )?|\\/g, ""));
  return lines.filter((line) => !/^(?:$|---|\*\*\w+\*\*$|\[→|\[!(?:quote|warning)|The session went back)/.test(line));
}

async function saveOnTopOf(fixture, notes) {
  const home = makeHome();
  fs.cpSync(path.join(FIXTURES, fixture), home.dir, { recursive: true });
  for (const [name, text] of Object.entries(notes)) home.write(`2ndBrain/${name}`, text);
  const saver = createSaver(home);
  const before = saver.notes();
  await saver.save();
  return { before, after: saver.notes() };
}

test.each(CUTS)("notes of $fixture, cut at $cut, go on with each message once", async ({ fixture, notes }) => {
  const { after: fresh } = await saveOnTopOf(fixture, {});
  const { before, after } = await saveOnTopOf(fixture, notes);
  expect(after).toHaveLength(fresh.length);
  for (const old of before) {
    const note = after.find(({ name }) => name === old.name);
    const whole = saidIn(fresh.find(({ properties }) => properties.session_id === old.properties.session_id));
    // A tool line may have gained its outcome.
    expect(note.transcript.replace(/\] \(\w+\)$/gm, "]").startsWith(old.transcript), old.name).toBe(true);
    if (fixture === "recorded") expect(saidIn(note), old.name).toEqual(whole);
    const added = saidIn(note).slice(saidIn(old).length);
    expect(added, old.name).toEqual(whole.slice(whole.length - added.length));
    const countOf = (lines, line) => lines.filter((other) => other === line).length;
    for (const line of whole) expect(countOf(saidIn(note), line), line).toBeLessThanOrEqual(countOf(whole, line));
    expect(saidIn(note), old.name).toContain(
      whole.findLast((line) => !/^(?:\*Recap|- )/.test(line) && !line.endsWith("?")) ?? whole[0],
    );
  }
});

test.each([
  ["575dc47d", "a notice of Gemini's", { "It is 4.": 0, "Paris.": 1, "What is 2 + 2?": 1 }],
  ["d330fe88", "a hook's demand", { "Paris.": 0, "The tests pass.": 3, "The review found nothing.": 1 }],
  [
    "c685fc47",
    "a prompt with a notice of Copilot's",
    { "Noted.": 0, "Researching: glazes": 1, "Glazes are glass.": 1 },
  ],
])("the version 2 note %s, which ends at %s, goes on without what the user deleted", async (id, _, counts) => {
  const home = makeHome();
  fs.cpSync(path.join(FIXTURES, "recorded-more-dialogue"), home.dir, { recursive: true });
  const stored = fs.readFileSync(path.join(FIXTURES, `stored/session-save/v2-old-rows/${id}.md`), "utf8");
  home.write("2ndBrain/Old.md", stored.replace(`\n${Object.keys(counts)[0]}\n`, "\n"));
  const saver = createSaver(home);
  await saver.save();
  const notes = saver.notes().filter(({ properties }) => properties.session_id.startsWith(id));
  expect(notes).toHaveLength(1);
  const said = saidIn(notes[0]);
  for (const [text, count] of Object.entries(counts)) expect(said.filter((line) => line === text)).toHaveLength(count);
  expect(notes[0].text).not.toContain("Rewound");
});
