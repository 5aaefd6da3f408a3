import { expect, test } from "vitest";
import { generateCorpus } from "../../../bench/corpus/generate.js";
import { makeHome } from "../../support/home.js";
import { createSaver } from "../../support/notes.js";

test("a generated home gives every session its true tokens, prompts and tool calls", async () => {
  const home = makeHome();
  generateCorpus(home.dir, { sessions: 40, mb: 20 });
  const { save, notes } = createSaver(home);
  await save();

  const truth = JSON.parse(home.read("truth.json")).files.filter(({ subagent }) => !subagent);
  const found = notes().map(({ properties: { session_id, tokens }, transcript }) => {
    const count = (pattern) => transcript.match(pattern)?.length ?? 0;
    return [session_id, tokens.output, tokens.context, count(/^\*\*User\*\*$/gm), count(/^\[→ /gm)];
  });
  const expected = truth.map((row) => [
    row.sessionId,
    row.outputTokens,
    row.lastContextTokens,
    row.userPrompts,
    row.toolCalls,
  ]);
  expect(found.sort()).toEqual(expected.sort());
});
