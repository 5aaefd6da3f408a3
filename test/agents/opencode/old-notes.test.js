// Notes that 0.1.0 made of these sessions, from which the user then deleted the first reply.
import fs from "node:fs";
import path from "node:path";
import { expect, it } from "vitest";
import { FIXTURES, makeHome } from "../../support/home.js";
import { createSaver } from "../../support/notes.js";
import { openDatabase } from "../../support/opencode.js";

const NOTES = path.join(FIXTURES, "stored/session-save/v2-opencode.json");
const START_MS = 1_796_119_200_000;

const cutAfter = (pattern, ...names) =>
  function* ({ writesIn, db }) {
    const isDue = () =>
      pattern.test(JSON.stringify(db.prepare("SELECT data FROM part UNION SELECT revert FROM session").all()));
    const writes = names.flatMap(writesIn);
    while (!isDue()) writes.shift()();
    yield;
    for (const write of writes) write();
  };

/** Each yields where the old note was saved. The words are all that the note has in the end, of those that any case has. */
const CASES = {
  "at a skill's prompt, before the upgrade": [
    cutAfter(/Base directory/, "1-dialogue", "2-upgraded"),
    "Thanks. now please Greetings Paris. Rome.",
  ],
  "after a skill, before the upgrade": [
    cutAfter(/Paris/, "1-dialogue", "2-upgraded"),
    "Thanks. now please Greetings Paris. Rome.",
  ],
  "at an undo": [cutAfter(/messageID\\":\\"msg_\w+\\",\\"snapshot/, "1-undone"), "Paris. Rewound Rome. Madrid."],
  "at an undo that is then redone": [
    function* ({ start }) {
      const session = start("ses_1", { startMs: START_MS });
      session.turn("Go", "Ran.");
      session.update({ revert: { messageID: session.turn("France?", "Paris.").id } });
      yield;
      session.update({ revert: undefined });
      session.turn("Italy?", "Rome.");
    },
    "Rewound Paris. Restored Rome.",
  ],
  "after a plugin's prompt, in a headless run": [
    function* ({ start }) {
      const session = start("ses_1", { startMs: START_MS, permission: [{ permission: "question", action: "deny" }] });
      session.turn('"Go on"', "Ran.");
      session.turn("Again <!-- OMO_INTERNAL_INITIATOR -->", "Paris.");
      session.prompt('"Count now please"');
      yield;
      session.turn('"And Italy?"', "Rome.");
    },
    "Paris. now please Rome.",
  ],
};

it.each(Object.keys(CASES))("a note saved %s goes on with nothing doubled or brought back", async (name) => {
  const [play, words] = CASES[name];
  const home = makeHome();
  const steps = play(openDatabase(home, { empty: true }));
  steps.next();
  home.write(...JSON.parse(fs.readFileSync(NOTES, "utf8"))[name]);
  const saver = createSaver(home);
  await saver.save();
  steps.next();
  await saver.save();
  const said = saver.note().transcript.replace(/^[> ]*###.*/gm, "");
  expect(
    said.match(/Ran\.|Pausing|Thanks\.|now please|Greetings|Paris\.|Rome\.|Madrid\.|Rewound|Restored/g).join(" "),
  ).toBe(words);
});
