// 8f24bb7 doubled some prompts and took some of a client's text for prompts. Its notes must find their place again.
import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { FIXTURES, makeHome } from "../../support/home.js";
import { createSaver } from "../../support/notes.js";

/** For each transcript, the notes that 8f24bb7 wrote as it grew. */
const [claude, codex] = JSON.parse(fs.readFileSync(path.join(FIXTURES, "stored/session-save/v2-misread.json"), "utf8"));
const THANKS = ["Thank you", "You are welcome."];
const ORDER = ["Which clay?", "the speckled one", "Ordered.", "The lint is fixed."];
const FIRING = ["Fire the kiln", "also check the glaze", "Firing it.", "The glaze is fine."];

const saidIn = ({ dialogue }) => dialogue.split("\n").filter((line) => !/^(?:$|---|\*\*\w+\*\*$|\[→)/.test(line));

test.each([
  [
    "an answer, an app's event and a queued prompt",
    claude,
    "Looking at the catalogue.",
    [...ORDER, ...FIRING, ...THANKS],
  ],
  ["an imported session", codex, "It is 4.", THANKS],
])("notes of %s gain only what came later", async (_, { file, transcript, name, notes }, deleted, later) => {
  for (const [index, text] of notes.entries()) {
    const home = makeHome();
    home.write(file, transcript);
    home.write(`2ndBrain/${name}`, text.replace(`\n${deleted}\n`, "\n"));
    const saver = createSaver(home);
    const before = saidIn(saver.note());
    expect(before).not.toContain(deleted);

    await saver.save();

    expect(saver.notes().map(saidIn), `note ${index}`).toEqual([
      [...before, ...later.filter((line) => !before.includes(line))],
    ]);
  }
});
