import fs from "node:fs";
import { expect, test } from "vitest";
import { readRows } from "../../src/sessions/rows.ts";
import { makeHome } from "../support/home.js";
import { makeRecordedHome } from "../support/recorded-more.js";
import { readSession, sessionsIn } from "../support/sessions.js";

const ROW = { timestamp: "now", text: 'é } { \\" "quoted" \\', inner: [{ id: "a" }, {}] };
const LINE = JSON.stringify(ROW);
const rowsIn = (home, content) => [...readRows(home.write("rows.jsonl", content))];

test("the rows after a tear are read wherever it fell, and no piece of the torn row passes for one", () => {
  const home = makeHome();
  const bytes = Buffer.from(LINE);
  for (let cut = 1; cut < bytes.length; cut++) {
    const torn = (rest) => rowsIn(home, Buffer.concat([bytes.subarray(0, cut), Buffer.from(rest)]));
    expect([torn(`${LINE}\n`), torn(`\0\0${LINE}${LINE}\r\n`), torn("\n")], `at ${cut}`).toEqual([
      [ROW],
      [ROW, ROW],
      [],
    ]);
  }
  expect(rowsIn(home, `${LINE}${LINE}\n`)).toEqual([ROW, ROW]);
  expect(rowsIn(home, `{"stillBeingWritten":${LINE}`)).toEqual([]);
});

test.each([
  ["Claude and Codex", () => makeHome({ recorded: true })],
  ["Gemini and Copilot", makeRecordedHome],
])("%s sessions read the same with a torn row before every row", (_, make) => {
  const home = make();
  const read = () => {
    const refs = sessionsIn(home.dir).filter(({ path }) => path.endsWith(".jsonl"));
    return Object.fromEntries(refs.map((ref) => [ref.path, readSession(ref).events]));
  };
  const before = read();
  expect(Object.keys(before).length).toBeGreaterThan(5);
  for (const file of Object.keys(before)) {
    fs.writeFileSync(
      file,
      fs.readFileSync(file, "utf8").replace(/^.+/gm, (line) => line.slice(0, 5) + line),
    );
  }
  expect(read()).toEqual(before);
});
