import fc from "fast-check";
import { expect, test } from "vitest";
import { makeHome } from "../../support/home.js";
import { createSaver } from "../../support/notes.js";
import { ClaudeTranscript } from "../../support/transcripts.js";

const SCRAPS = [
  "\n",
  "---\n",
  ": ",
  ";",
  "#",
  "'",
  '"',
  "[",
  "&a ",
  "*a",
  "\r",
  "```",
  "9",
  "-1",
  "é",
  "%% agentcron v1 %%\n",
];

test("a note damaged anywhere is added to or left alone, and the user's words stay", async () => {
  const damage = fc.record({ at: fc.nat(), cut: fc.nat(12), scrap: fc.constantFrom(...SCRAPS) });
  const property = fc.asyncProperty(fc.array(damage, { minLength: 1, maxLength: 4 }), async (damages) => {
    const home = makeHome();
    const session = new ClaudeTranscript(home).prompt("First").reply("One.");
    const { save, note, notes, warnings } = createSaver(home);
    await save();
    const spoil = (text, { at, cut, scrap }) =>
      text.slice(0, at % text.length) + scrap + text.slice((at % text.length) + cut);
    note().edit((text) => `${damages.reduce(spoil, text)}\nMy words.\n`);
    const before = note().text;
    session.prompt("Second");
    const failure = await save().then(
      () => undefined,
      (error) => error.message,
    );

    expect([notes().length, warnings]).toEqual([1, []]);
    if (failure) expect([failure, note().text]).toEqual([expect.stringContaining("left alone"), before]);
    else expect(note().text).toContain("\nMy words.\n");
  });
  await fc.assert(property, { seed: 20_261_225, numRuns: 250 });
});
