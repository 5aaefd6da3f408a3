import fs from "node:fs";
import { expect, test } from "vitest";
import { makeHome } from "../support/home.js";
import { createSaver } from "../support/notes.js";
import { ClaudeTranscript } from "../support/transcripts.js";

test("a note that gets ahead of its transcript is noticed, also with an index from an earlier release", async () => {
  const home = makeHome();
  const { save } = createSaver(home);
  const updated = async () => JSON.parse((await home.run(["sessions", "--json"])).stdout)[0].updated.slice(0, 10);
  const session = new ClaudeTranscript(home).prompt("hello").reply("hi");
  await save();
  expect(await updated()).toBe("2026-03-01");

  const earlier = fs.readFileSync(session.file);
  session.at(Date.UTC(2026, 2, 5, 10)).prompt("again");
  await save();
  fs.writeFileSync(session.file, earlier);
  expect(await updated()).toBe("2026-03-05");

  const [index] = fs.readdirSync(home.at(".llm"), { recursive: true }).filter((file) => file.endsWith("notes.json"));
  const stored = fs.readFileSync(home.at(".llm", index), "utf8");
  fs.writeFileSync(home.at(".llm", index), stored.replace(/,"lastEntryMs":\d+/, ""));
  expect(await updated()).toBe("2026-03-05");
  expect(fs.readFileSync(home.at(".llm", index), "utf8")).toMatch(/"lastEntryMs":[1-9]/);
});
